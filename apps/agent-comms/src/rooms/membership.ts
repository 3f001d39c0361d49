import { startingAt } from '../delivery/progress.ts';
import { RoomFullError, ValidationError } from '../library/errors.ts';
import type * as Request from '../library/requests.ts';
import type { RoomResult } from '../library/room-types.ts';
import { nextSeq } from '../storage/counter.ts';
import type { Db, EventRow, RoomRow, Tx } from '../storage/tables.ts';
import { findMembership, requireMembership, requireRoom } from './access.ts';

async function recordEvent({ db, now }: Tx, room: string, agent: string, kind: EventRow['kind']): Promise<number> {
  const seq = await nextSeq(db);
  await db.insertInto('events').values({ seq, room, agent, kind, at: now }).execute();
  return seq;
}

async function requireSeat(db: Db, { name, max_members }: RoomRow): Promise<void> {
  if (max_members === null) return;
  const members = await db
    .selectFrom('members')
    .select('agent')
    .where('room', '=', name)
    .where('left_at', 'is', null)
    .execute();
  if (members.length >= max_members) throw new RoomFullError(name, max_members);
}

/** A newcomer's waits start here, and so do those of one who had left. */
async function admit(tx: Tx, room: RoomRow, agent: string): Promise<void> {
  await requireSeat(tx.db, room);
  const seq = await recordEvent(tx, room.name, agent, 'enter');
  const arrival = { joined_at: tx.now, left_at: null, ...startingAt(seq, room.message_count) };
  await tx.db
    .insertInto('members')
    .values({ room: room.name, agent, sent: 0, ...arrival })
    .onConflict((conflict) => conflict.columns(['room', 'agent']).doUpdateSet(arrival))
    .execute();
}

export async function enterRoom(tx: Tx, request: Request.Entry, displaced: boolean): Promise<RoomResult> {
  const { agentName: agent, roomName: room, profile } = request;
  const row = await requireRoom(tx.db, request);
  const isNew = !(await findMembership(tx.db, agent, room));
  if (isNew) await admit(tx, row, agent);
  if (profile) {
    const member = tx.db.updateTable('members').where((eb) => eb.and({ room, agent }));
    await member.set({ profile: JSON.stringify(profile) }).execute();
  }
  const notice = displaced ? ', taking the name from another running process' : '';
  const history = isNew && row.message_count > 0 ? '. Its earlier messages reach no wait: get_messages has them' : '';
  return { success: true, roomName: room, message: `${agent} entered room '${room}'${notice}${history}` };
}

export async function leaveRoom(tx: Tx, request: Request.Member): Promise<RoomResult> {
  const { db, now } = tx;
  const { room, agent } = await requireMembership(db, request);
  await db
    .updateTable('members')
    .set({ left_at: now })
    .where((eb) => eb.and({ room, agent }))
    .execute();
  await db
    .deleteFrom('claims')
    .where((eb) => eb.and({ room, agent }))
    .execute();
  await recordEvent(tx, room, agent, 'leave');
  return { success: true, roomName: room, message: `${agent} left room '${room}'` };
}

/** An invitee need not be known yet. */
export async function invite({ db }: Tx, request: Request.Invitation): Promise<RoomResult> {
  const { name: room, kind } = await requireRoom(db, request);
  if (kind === 'open')
    throw new ValidationError(`Room '${room}' is open.`, 'Anyone can enter it without an invitation.');
  await db
    .insertInto('invitations')
    .values(request.invitees.map((agent) => ({ room, agent })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const message = `${request.invitees.join(', ')} may now enter room '${room}'. No message was sent: tell them`;
  return { success: true, roomName: room, message };
}
