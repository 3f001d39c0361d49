import type * as Request from '../library/requests.ts';
import type { ListRoomUsersResult, RoomUser } from '../library/room-types.ts';
import { isOnline } from '../presence/agents.ts';
import type { AgentRow, Db, MemberRow, Tx } from '../storage/tables.ts';
import { requireRoom } from './access.ts';

const HOUR_MS = 3_600_000;

type User = Pick<MemberRow, 'profile' | 'sent' | 'left_at'> & AgentRow;

function usersOf(db: Db, room: string, only?: string): Promise<User[]> {
  return db
    .selectFrom('members')
    .innerJoin('agents', 'agents.name', 'members.agent')
    .select(['profile', 'sent', 'left_at'])
    .selectAll('agents')
    .where('room', '=', room)
    .$if(only !== undefined, (query) => query.where('agent', '=', String(only)))
    .orderBy('agent')
    .execute();
}

const isPresent = (user: User, now: number): boolean => user.left_at === null && isOnline(user, now);

function describe(user: User, now: number): RoomUser {
  const present = isPresent(user, now);
  return {
    name: user.name,
    status: present ? 'online' : 'offline',
    messageCount: user.sent,
    ...(user.profile !== null && { profile: JSON.parse(user.profile) }),
    ...(present && user.waiting !== null && { waiting: true }),
    ...(user.left_at !== null && { left: true }),
  };
}

export async function listUsers({ db, now }: Tx, request: Request.Room): Promise<ListRoomUsersResult> {
  const { name } = await requireRoom(db, request);
  const users = (await usersOf(db, name)).map((user) => describe(user, now));
  return { roomName: name, users, onlineCount: users.filter((user) => user.status === 'online').length };
}

export async function findUser({ db, now }: Tx, request: Request.Member): Promise<RoomUser | undefined> {
  const [user] = await usersOf(db, request.roomName, request.agentName);
  return user && describe(user, now);
}

async function removeUsers({ db }: Tx, request: Request.Room, chosen: (user: User) => boolean): Promise<number> {
  const { name: room } = await requireRoom(db, request);
  const users = (await usersOf(db, room)).filter(chosen);
  for (const { name: agent } of users) {
    for (const table of ['members', 'claims'] as const) {
      await db.deleteFrom(table).where('room', '=', room).where('agent', '=', agent).execute();
    }
  }
  return users.length;
}

export function removeOfflineUsers(tx: Tx, request: Request.Cleanup): Promise<number> {
  const cutoff = tx.now - request.thresholdHours * HOUR_MS;
  return removeUsers(tx, request, (user) => !isPresent(user, tx.now) && (user.left_at ?? user.seen_at) <= cutoff);
}

export async function removeAllUsers(tx: Tx, request: Request.Room): Promise<void> {
  await removeUsers(tx, request, () => true);
}
