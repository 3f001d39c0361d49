import { ValidationError } from '../library/errors.ts';
import type { Message } from '../library/message-types.ts';
import { messageVisibleTo } from '../rooms/access.ts';
import { formerIdIs } from '../storage/former-ids.ts';
import { type Db, isoTime, type MessageRow } from '../storage/tables.ts';
import { mentionsIn } from './mentions.ts';

export const idOf = (row: MessageRow): string => row.former_id ?? String(row.seq);

/** The seq that `id` spells, unless it is an imported message's id. */
export const seqSpelledBy = (id: string): number | undefined => (/^\d{1,15}$/.test(id) ? Number(id) : undefined);

export const sizeOf = (row: MessageRow): number => Buffer.byteLength(row.body) + Buffer.byteLength(row.metadata ?? '');

export const placeOf = (row: MessageRow): { roomName: string } | { to: string } =>
  row.recipient === null ? { roomName: row.room } : { to: row.recipient };

export function toMessage(row: MessageRow): Message {
  return {
    id: idOf(row),
    agentName: row.sender,
    ...placeOf(row),
    message: row.body,
    timestamp: isoTime(row.sent_at),
    mentions: mentionsIn(row.body),
    ...(row.reply_to !== null && { replyTo: row.reply_to }),
    ...(row.metadata !== null && { metadata: JSON.parse(row.metadata) }),
  };
}

/** A message that the viewer may not read is refused like one that does not exist. */
export async function requireMessage(db: Db, id: string, viewer: string | undefined): Promise<MessageRow> {
  const seq = seqSpelledBy(id);
  const row = await db
    .selectFrom('messages')
    .selectAll()
    .where((eb) => (seq === undefined ? formerIdIs(id) : eb('seq', '=', seq)))
    .where(messageVisibleTo(viewer))
    .executeTakeFirst();
  if (row) return row;
  throw new ValidationError(`There is no message with the id ${JSON.stringify(id)} that you can read.`);
}

/** Where `id` stands in the order. Paging goes on even if that message has been cleared since. */
export async function positionOf(db: Db, id: string, viewer: string | undefined): Promise<number> {
  return seqSpelledBy(id) ?? (await requireMessage(db, id, viewer)).seq;
}
