import { RoomAlreadyExistsError, ValidationError } from '../library/errors.ts';
import type { ImportReport } from '../library/room-types.ts';
import { sizeOf } from '../messages/message.ts';
import { roomExists } from '../rooms/access.ts';
import { discardImport } from '../rooms/clearing.ts';
import { hideSeqs, nextSeq, showAllSeqs } from '../storage/counter.ts';
import { refreshStatistics } from '../storage/search-index.ts';
import type { Step } from '../storage/steps.ts';
import type { Db } from '../storage/tables.ts';
import { Cargo, insertAll } from './cargo.ts';
import { type Entry, NOTHING_IMPORTED, type Row, type Source } from './format.ts';
import { addMark, endRunning, hasMark, startRunning } from './marks.ts';
import { shifted } from './shift.ts';

// An import shows all at once or not at all, yet never holds the write lock for long: the messages go in step by
// step while they and their rooms are hidden, and a last transaction adds the rest and shows them.

/** A step's worth of text. Indexing it is most of the work. */
const BYTES_PER_STEP = 500_000;
const BYTES_PER_ROW = 50;

interface Plan {
  /** Without the inboxes, which come with their agents. */
  rooms: Map<string, Row<'rooms'>>;
  lastSeq: number;
}

/** Reads the source through, so that a damaged one is refused before anything is written. */
async function survey(source: Source): Promise<Plan> {
  const plan: Plan = { rooms: new Map(), lastSeq: source.lastSeq };
  for await (const { type, row } of source.entries()) {
    if (type === 'rooms' && row.kind !== 'inbox') plan.rooms.set(row.name, row);
    if ('seq' in row) plan.lastSeq = Math.max(plan.lastSeq, row.seq);
  }
  return plan;
}

/** Takes the rooms' names and the numbers that the import needs, and returns the last number before them. */
async function reserve(db: Db, { mark }: Source, { rooms, lastSeq }: Plan): Promise<number> {
  if (mark && (await hasMark(db, mark))) {
    throw new ValidationError('This export has been imported here before.', NOTHING_IMPORTED);
  }
  for (const room of rooms.values()) {
    if (await roomExists(db, room.name)) {
      throw new RoomAlreadyExistsError(
        room.name,
        `${NOTHING_IMPORTED} Delete that room, or import into another store.`,
      );
    }
    await db
      .insertInto('rooms')
      .values({ ...room, kind: 'importing', message_count: 0, bytes: 0 })
      .execute();
  }
  const upTo = await nextSeq(db, lastSeq);
  await hideSeqs(db, upTo - lastSeq, upTo);
  return upTo - lastSeq;
}

function requirePlanned({ type, row }: Entry, { rooms, lastSeq }: Plan): void {
  const newRoom = type === 'rooms' && row.kind !== 'inbox' && !rooms.has(row.name);
  if (newRoom || ('seq' in row && row.seq > lastSeq)) {
    throw new ValidationError('The files changed during the import.', `${NOTHING_IMPORTED} Stop what writes to them.`);
  }
}

async function carry(step: Step, source: Source, plan: Plan): Promise<number> {
  const offset = await step(({ db }) => reserve(db, source, plan));
  const cargo = new Cargo(offset, offset + plan.lastSeq);
  let history: Entry[] = [];
  let bytes = 0;
  for await (const entry of source.entries()) {
    requirePlanned(entry, plan);
    const hidden = entry.type === 'messages' || ('seq' in entry.row && plan.rooms.has(entry.row.room));
    cargo.count(entry);
    if (!hidden) {
      cargo.keep(shifted(entry, offset));
      continue;
    }
    history.push(shifted(entry, offset));
    bytes += BYTES_PER_ROW + (entry.type === 'messages' ? sizeOf(entry.row) : 0);
    if (bytes < BYTES_PER_STEP) continue;
    await step((tx) => insertAll(tx, history));
    [history, bytes] = [[], 0];
  }
  await step((tx) => insertAll(tx, history));
  await step(refreshStatistics);
  await cargo.countUnread(step);
  await step(async (tx) => {
    await showAllSeqs(tx.db);
    await cargo.unload(tx);
    if (source.mark) await addMark(tx.db, source.mark);
    await endRunning(tx.db);
  });
  return cargo.messages;
}

export async function load(anyStep: Step, source: Source): Promise<Omit<ImportReport, 'problems'>> {
  const plan = await survey(source);
  const step = await startRunning(anyStep);
  try {
    return { rooms: plan.rooms.size, messages: await carry(step, source, plan) };
  } catch (error) {
    // What cannot be discarded now stays hidden until the next import does it.
    await discardImport(step).catch(() => {});
    throw error;
  }
}
