import { startingAt } from '../delivery/progress.ts';
import { RoomAlreadyExistsError, ValidationError } from '../library/errors.ts';
import type * as Request from '../library/requests.ts';
import type { ClearResult, RoomResult } from '../library/room-types.ts';
import { lastSeq } from '../storage/counter.ts';
import type { Db, Tx } from '../storage/tables.ts';
import { requireRoom, roomExists } from './access.ts';

export async function createRoom({ db, now }: Tx, request: Request.Creation): Promise<RoomResult> {
  const { roomName, agentName, description, inviteOnly, maxMembers } = request;
  if (await roomExists(db, roomName)) throw new RoomAlreadyExistsError(roomName);
  if (inviteOnly) {
    if (!agentName) throw new ValidationError('An invite-only room needs a first invitee.', 'Pass your agentName.');
    await db.insertInto('invitations').values({ room: roomName, agent: agentName }).execute();
  }
  const settings = { kind: inviteOnly ? 'private' : 'open', description, max_members: maxMembers } as const;
  await db
    .insertInto('rooms')
    .values({ name: roomName, ...settings, created_at: now, message_count: 0, bytes: 0 })
    .execute();
  return { success: true, roomName, message: `Room '${roomName}' created successfully` };
}

async function empty(db: Db, room: string): Promise<void> {
  for (const table of ['messages', 'mentions', 'events'] as const) {
    await db.deleteFrom(table).where('room', '=', room).execute();
  }
  await db.updateTable('rooms').set({ message_count: 0, bytes: 0 }).where('name', '=', room).execute();
  const afresh = { sent: 0, ...startingAt(await lastSeq(db), 0) };
  await db.updateTable('members').set(afresh).where('room', '=', room).execute();
}

async function remove(db: Db, room: string): Promise<void> {
  await empty(db, room);
  for (const table of ['members', 'invitations', 'claims'] as const) {
    await db.deleteFrom(table).where('room', '=', room).execute();
  }
  await db.deleteFrom('rooms').where('name', '=', room).execute();
}

export async function clearRoom({ db }: Tx, request: Request.Room): Promise<ClearResult> {
  const { name, message_count } = await requireRoom(db, request);
  await empty(db, name);
  return { success: true, roomName: name, clearedCount: message_count };
}

export async function deleteRoom({ db }: Tx, request: Request.Room): Promise<ClearResult> {
  const { name, message_count } = await requireRoom(db, request);
  await remove(db, name);
  return { success: true, roomName: name, clearedCount: message_count };
}

export async function deleteEverything({ db }: Tx): Promise<void> {
  for (const { name, kind } of await db.selectFrom('rooms').select(['name', 'kind']).execute()) {
    await (kind === 'inbox' ? empty(db, name) : remove(db, name));
  }
  // An export can be restored after this. The mark for the data folder stays, or its old files would come back.
  await db.deleteFrom('imports').where('source', 'like', 'export %').execute();
}
