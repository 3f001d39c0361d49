import { Alarm } from '../delivery/alarm.ts';
import type { Message } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import { messageVisibleTo, requireRoomIfNamed } from '../rooms/access.ts';
import { lastSeq } from '../storage/counter.ts';
import type { Database } from '../storage/database.ts';
import type { MessageQuery } from '../storage/search-index.ts';
import type { Db, MessageRow } from '../storage/tables.ts';
import { toMessage } from './message.ts';

const BATCH = 200;

/** The next messages, and the seq up to which the store has now been seen. */
async function readOn(db: Db, request: Request.Follow, seen: number | undefined): Promise<[MessageRow[], number]> {
  const { roomName, agentName, last } = request;
  await requireRoomIfNamed(db, request);
  const messages: MessageQuery = db.selectFrom('messages').selectAll();
  const shown = roomName ? messages.where('room', '=', roomName) : messages.where(messageVisibleTo(agentName));
  if (seen === undefined)
    return [(await shown.orderBy('seq', 'desc').limit(last).execute()).reverse(), await lastSeq(db)];
  const rows = await shown.where('seq', '>', seen).orderBy('seq').limit(BATCH).execute();
  return [rows, rows[BATCH - 1]?.seq ?? (await lastSeq(db))];
}

export async function* followMessages(
  database: Database,
  request: Request.Follow,
  closing: AbortSignal,
): AsyncGenerator<Message> {
  const alarm = new Alarm(database, [closing, request.signal]);
  let seen: number | undefined;
  try {
    while (!alarm.aborted) {
      const [rows, upTo] = await database.read(({ db }) => readOn(db, request, seen));
      seen = upTo;
      yield* rows.map(toMessage);
      if (rows.length < BATCH) await alarm.sleep(Infinity);
    }
  } finally {
    alarm.stop();
  }
}
