import { type RawBuilder, sql } from 'kysely';
import { startingAt } from '../delivery/progress.ts';
import type * as Request from '../library/requests.ts';
import type { ClearResult } from '../library/room-types.ts';
import { isHidden, lastSeq, showAllSeqs } from '../storage/counter.ts';
import { mergeSome, withoutMerging } from '../storage/search-index.ts';
import type { Step } from '../storage/steps.ts';
import type { Db, RoomRow, Tx } from '../storage/tables.ts';
import { findRoom, requireRoom } from './access.ts';

// A large room is emptied in steps, oldest first. Every count is right after each, so one may stop at any.

export const ROWS_PER_STEP = 5000;

type Ending = 'keep' | 'remove';

/** How many messages a step deleted, and whether it was the last. */
type Outcome = { dropped: number; done: boolean };

/** Makes all that the room holds now count as read, and returns the seq where that ends. */
async function passOver(db: Db, { name, message_count }: RoomRow): Promise<number> {
  const upTo = await lastSeq(db);
  const afresh = { sent: 0, ...startingAt(upTo, message_count) };
  await db.updateTable('members').set(afresh).where('room', '=', name).execute();
  return upTo;
}

/** A step's worth of the rows that `among` picks. */
const some = (table: string, key: string, among: RawBuilder<boolean>): RawBuilder<boolean> =>
  sql`(${sql.raw(key)}) in (select ${sql.raw(key)} from ${sql.table(table)}
    where ${among} order by ${sql.raw(key)} limit ${sql.lit(ROWS_PER_STEP)})`;

function dropMessages(tx: Tx, among: RawBuilder<boolean>): Promise<{ size: number }[]> {
  const size = sql<number>`octet_length(body) + coalesce(octet_length(metadata), 0)`.as('size');
  return withoutMerging(tx, () =>
    tx.db
      .deleteFrom('messages')
      .where(some('messages', 'seq', among))
      .returning(size)
      .execute(),
  );
}

/** Lets the search index catch up after each step. */
const merging =
  (step: Step): Step =>
  async (job) => {
    let [result, merged] = await step(async (tx) => [await job(tx), await mergeSome(tx)] as const);
    while (!merged) merged = await step(mergeSome);
    return result;
  };

/** Deletes a step's worth of the history up to `upTo`. */
async function dropSome(tx: Tx, room: string, upTo: number): Promise<Outcome> {
  const { db } = tx;
  const history = sql<boolean>`room = ${room} and seq <= ${upTo}`;
  const messages = await dropMessages(tx, sql`${history} and not ${isHidden}`);
  const bytes = messages.reduce((sum, message) => sum + message.size, 0);
  const [[mentions], [events]] = await Promise.all([
    db
      .deleteFrom('mentions')
      .where(some('mentions', 'room, agent, seq', history))
      .execute(),
    db
      .deleteFrom('events')
      .where(some('events', 'seq', history))
      .execute(),
    db
      .updateTable('rooms')
      .set((eb) => ({ message_count: eb('message_count', '-', messages.length), bytes: eb('bytes', '-', bytes) }))
      .where('name', '=', room)
      .execute(),
    db
      .updateTable('members')
      .set((eb) => ({ settled: eb('settled', '-', messages.length) }))
      .where('room', '=', room)
      .execute(),
  ]);
  const counts = [messages.length, mentions?.numDeletedRows, events?.numDeletedRows];
  return { dropped: messages.length, done: counts.every((count) => Number(count) < ROWS_PER_STEP) };
}

/** History is among the tables, for what was sent between the steps. */
async function remove(db: Db, room: string): Promise<void> {
  for (const table of ['messages', 'mentions', 'events', 'members', 'invitations', 'claims'] as const) {
    await db.deleteFrom(table).where('room', '=', room).execute();
  }
  await db.deleteFrom('rooms').where('name', '=', room).execute();
}

/** Empties the room that `find` gives, if any, and returns how many messages it deleted. */
async function empty(anyStep: Step, find: (db: Db) => Promise<RoomRow | undefined>, ending: Ending): Promise<number> {
  const step = merging(anyStep);
  const advance = async (tx: Tx, { name, message_count }: RoomRow, upTo: number): Promise<Outcome> => {
    const outcome = await dropSome(tx, name, upTo);
    if (!outcome.done || ending === 'keep') return outcome;
    await remove(tx.db, name);
    return { dropped: message_count, done: true };
  };
  const begun = await step(async (tx) => {
    const room = await find(tx.db);
    if (!room) return undefined;
    const upTo = await passOver(tx.db, room);
    return { room, upTo, ...(await advance(tx, room, upTo)) };
  });
  if (!begun) return 0;
  let { room, upTo, dropped, done } = begun;
  while (!done) {
    const outcome = await step(async (tx) => {
      const current = await findRoom(tx.db, room.name);
      // Someone else may have deleted the room meanwhile, and made another of that name.
      return current?.created_at === room.created_at ? advance(tx, current, upTo) : { dropped: 0, done: true };
    });
    dropped += outcome.dropped;
    done = outcome.done;
  }
  return dropped;
}

const emptying =
  (ending: Ending) =>
  async (step: Step, request: Request.Room): Promise<ClearResult> => {
    const clearedCount = await empty(step, (db) => requireRoom(db, request), ending);
    return { success: true, roomName: request.roomName, clearedCount };
  };

export const clearRoom = emptying('keep');
export const deleteRoom = emptying('remove');

/** An inbox is only emptied, since it lasts as long as its agent. */
export async function deleteRoomsOf(step: Step, kinds: RoomRow['kind'][]): Promise<void> {
  const rooms = await step(({ db }) => db.selectFrom('rooms').selectAll().where('kind', 'in', kinds).execute());
  for (const { name, kind } of rooms)
    await empty(step, (db) => findRoom(db, name), kind === 'inbox' ? 'keep' : 'remove');
}

/** Deletes what an import that did not finish has stored. */
export async function discardImport(step: Step): Promise<void> {
  let dropped: unknown[];
  do dropped = await merging(step)((tx) => dropMessages(tx, isHidden));
  while (dropped.length === ROWS_PER_STEP);
  await step(({ db }) => showAllSeqs(db));
  await deleteRoomsOf(step, ['importing']);
}
