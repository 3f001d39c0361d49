import { unreadCount } from '../delivery/progress.ts';
import type * as Request from '../library/requests.ts';
import type { ListRoomsResult, RoomData, Status } from '../library/room-types.ts';
import { onlineMembers } from '../presence/agents.ts';
import { type Db, inboxOf, isoTime, type RoomRow, type Tx } from '../storage/tables.ts';
import { allMemberships, requireRoomIfNamed, roomVisibleTo } from './access.ts';

type Summary = RoomRow & { members: number | null };

function summaries(db: Db, { agentName, roomName }: Request.AnyRoom): Promise<Summary[]> {
  const members = db.selectFrom('members').select(db.fn.countAll<number>().as('count')).where('left_at', 'is', null);
  return db
    .selectFrom('rooms')
    .selectAll()
    .select((eb) => members.where('room', '=', eb.ref('rooms.name')).as('members'))
    .where(roomVisibleTo(agentName))
    .$if(roomName !== undefined, (query) => query.where('name', '=', String(roomName)))
    .orderBy('name')
    .execute();
}

function describe(room: Summary): Omit<RoomData, 'createdAt'> {
  return {
    ...(room.description !== null && { description: room.description }),
    userCount: Number(room.members),
    messageCount: room.message_count,
    ...(room.kind === 'private' && { inviteOnly: true }),
    ...(room.max_members !== null && { maxMembers: room.max_members }),
  };
}

export async function roomData({ db }: Tx, request: Request.Room): Promise<RoomData | null> {
  const [room] = await summaries(db, request);
  return room ? { ...describe(room), createdAt: isoTime(room.created_at) } : null;
}

export async function listRooms({ db }: Tx, { agentName }: Request.AnyRoom): Promise<ListRoomsResult> {
  const rooms = (await summaries(db, { agentName })).map((room) => ({ name: room.name, ...describe(room) }));
  if (agentName === undefined) return { rooms };
  const memberships = await allMemberships(db, { agent: agentName });
  const unread = new Map(memberships.map((membership) => [membership.room, unreadCount(membership)]));
  return {
    rooms: rooms.map((room) => {
      const count = unread.get(room.name);
      return count === undefined ? { ...room, isJoined: false } : { ...room, isJoined: true, unreadCount: count };
    }),
    unreadDirect: unread.get(inboxOf(agentName)) ?? 0,
  };
}

export async function status(tx: Tx, request: Request.AnyRoom): Promise<Status> {
  const { db } = tx;
  await requireRoomIfNamed(db, request);
  const shown = db
    .selectFrom('rooms')
    .where(roomVisibleTo(request.agentName))
    .$if(request.roomName !== undefined, (query) => query.where('name', '=', String(request.roomName)));
  const online = onlineMembers(tx).select(db.fn.count<number>('agent').distinct().as('count'));
  const [rooms, total] = await Promise.all([
    shown
      .select(['name', 'message_count', 'bytes'])
      .select((eb) => online.where('room', '=', eb.ref('rooms.name')).as('online'))
      .orderBy('name')
      .execute(),
    online.where('room', 'in', shown.select('name')).executeTakeFirstOrThrow(),
  ]);
  return {
    rooms: rooms.map((room) => ({
      name: room.name,
      onlineUsers: Number(room.online),
      totalMessages: room.message_count,
      storageSize: room.bytes,
    })),
    totalRooms: rooms.length,
    totalOnlineUsers: total.count,
    totalMessages: rooms.reduce((sum, room) => sum + room.message_count, 0),
  };
}
