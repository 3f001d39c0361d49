import { suggestName } from '@troika-mcp/core/validation';
import { prepared, type Slots } from '@troika-mcp/store';
import { type Expression, type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import { AgentNotInRoomError, RoomNotFoundError } from '../library/errors.ts';
import type * as Request from '../library/requests.ts';
import { isHidden } from '../storage/counter.ts';
import type { Db, MemberRow, RoomRow, Tables } from '../storage/tables.ts';

/** Who may look. Nobody is named '', so that stands for a caller without a name. */
type Viewer = Expression<string> | string | undefined;

/** A condition on `rooms`. The members of an invite-only room are all invited. */
export const roomVisibleTo = (viewer: Viewer = ''): RawBuilder<boolean> =>
  sql`(rooms.kind = 'open' or exists (select 1 from invitations where room = rooms.name and agent = ${viewer}))`;

/** A condition on `messages`. */
export const directMessageOf = (viewer: Viewer = ''): RawBuilder<boolean> =>
  sql`(recipient is not null and (recipient = ${viewer} or sender = ${viewer}) and not ${isHidden})`;

export const messageVisibleTo = (viewer: Viewer): RawBuilder<boolean> =>
  sql`(exists (select 1 from rooms where name = messages.room and ${roomVisibleTo(viewer)}) or ${directMessageOf(viewer)})`;

const roomNamed = prepared((db: Db, { name, viewer }: Slots<{ name: string; viewer: string }>) =>
  db.selectFrom('rooms').selectAll().select(roomVisibleTo(viewer).as('visible')).where('name', '=', name),
);

/** Whoever may see it. */
export async function findRoom(db: Db, name: string): Promise<RoomRow | undefined> {
  return (await roomNamed(db, { name, viewer: '' }))[0];
}

export const roomExists = async (db: Db, name: string): Promise<boolean> => (await findRoom(db, name)) !== undefined;

export async function visibleRoomNames(db: Db, viewer: string | undefined): Promise<string[]> {
  const rows = await db.selectFrom('rooms').select('name').where(roomVisibleTo(viewer)).orderBy('name').execute();
  return rows.map((row) => row.name);
}

export async function requireRoom(db: Db, { roomName, agentName }: Request.Room): Promise<RoomRow> {
  const [room] = await roomNamed(db, { name: roomName, viewer: agentName ?? '' });
  if (!room) {
    const names = await visibleRoomNames(db, agentName);
    throw new RoomNotFoundError(roomName, names.length > 0 ? suggestName(roomName, names) : 'Create it first.');
  }
  if (room.kind === 'importing') {
    throw new RoomNotFoundError(roomName, 'An import of it has not finished. If that was interrupted, run it again.');
  }
  if (!room.visible)
    throw new AgentNotInRoomError(agentName, roomName, 'It is invite-only: ask a member to invite you.');
  return room;
}

/** For calls that look at one room or at all. */
export async function requireRoomIfNamed(db: Db, { roomName, agentName }: Request.AnyRoom): Promise<void> {
  if (roomName !== undefined) await requireRoom(db, { roomName, agentName });
}

export type Membership = MemberRow & Pick<RoomRow, 'kind' | 'message_count'>;

const memberships = (db: Db, agent: Expression<string>): SelectQueryBuilder<Tables, 'members' | 'rooms', Membership> =>
  db
    .selectFrom('members')
    .innerJoin('rooms', 'rooms.name', 'members.room')
    .selectAll('members')
    .select(['rooms.kind', 'rooms.message_count'])
    .where('agent', '=', agent)
    .where('left_at', 'is', null);

/** Every room that the agent is in, and its inbox. */
export const allMemberships = prepared((db: Db, { agent }: Slots<{ agent: string }>) => memberships(db, agent));

const oneMembership = prepared((db: Db, { agent, room }: Slots<{ agent: string; room: string }>) =>
  memberships(db, agent).where('room', '=', room),
);

export async function findMembership(db: Db, agent: string, room: string): Promise<Membership | undefined> {
  return (await oneMembership(db, { agent, room }))[0];
}

export async function requireMembership(db: Db, { agentName, roomName }: Request.Member): Promise<Membership> {
  const membership = await findMembership(db, agentName, roomName);
  if (membership) return membership;
  await requireRoom(db, { agentName, roomName });
  throw new AgentNotInRoomError(agentName, roomName);
}
