import { prepared, type Slots } from '@troika-mcp/store';
import { afterOwnMessage } from '../delivery/progress.ts';
import { ValidationError } from '../library/errors.ts';
import type { SendResult } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import { isHidden, nextSeq } from '../storage/counter.ts';
import { type Db, isoTime, type MessageRow, type Tx } from '../storage/tables.ts';
import { addresseesOf, NOBODY } from './addressees.ts';
import { destinationOf } from './destination.ts';
import { mentionsIn } from './mentions.ts';
import { idOf, placeOf, requireMessage, sizeOf } from './message.ts';

const NOT_IN_ROOM = 'No wait will bring this to those in notInRoom. Tell them again once they have entered.';

const insertMessage = prepared((db: Db, row: Slots<Omit<MessageRow, 'former_id'>>) => {
  const { seq, room, sender, recipient, body, metadata, sent_at, reply_to, thread, client_id } = row;
  const values = { seq, room, sender, recipient, body, metadata, sent_at, reply_to, thread, client_id };
  return db.insertInto('messages').values(values);
});

const insertMention = prepared((db: Db, { room, agent, seq }: Slots<{ room: string; agent: string; seq: number }>) =>
  db.insertInto('mentions').values({ room, agent, seq }),
);

const countInRoom = prepared((db: Db, { room, bytes }: Slots<{ room: string; bytes: number }>) =>
  db
    .updateTable('rooms')
    .set((eb) => ({ message_count: eb('message_count', '+', 1), bytes: eb('bytes', '+', bytes) }))
    .where('name', '=', room),
);

const countForSender = prepared(
  (
    db: Db,
    { room, agent, read_seq, settled }: Slots<{ room: string; agent: string; read_seq: number; settled: number }>,
  ) =>
    db
      .updateTable('members')
      .set((eb) => ({ sent: eb('sent', '+', 1), read_seq, settled }))
      .where('room', '=', room)
      .where('agent', '=', agent),
);

const sentBefore = prepared((db: Db, { room, sender, id }: Slots<{ room: string; sender: string; id: string }>) =>
  db
    .selectFrom('messages')
    .selectAll()
    .where('client_id', '=', id)
    .where((eb) => eb.not(isHidden))
    .where('sender', '=', sender)
    .where('room', '=', room),
);

function resultFor(row: MessageRow): SendResult {
  const timestamp = isoTime(row.sent_at);
  return { success: true, messageId: idOf(row), timestamp, ...placeOf(row), mentions: mentionsIn(row.body) };
}

function repeatOf(earlier: MessageRow, body: string): SendResult {
  if (earlier.body === body) return { ...resultFor(earlier), duplicate: true };
  throw new ValidationError(
    `This clientMessageId belongs to message ${idOf(earlier)}, which has another text.`,
    'Use a new one for each message.',
  );
}

export async function sendMessage({ db, now }: Tx, request: Request.Send): Promise<SendResult> {
  const { agentName: sender, message: body, replyTo, clientMessageId } = request;
  const parent = replyTo === undefined ? undefined : await requireMessage(db, replyTo, sender);
  const { room, recipient, membership } = await destinationOf(db, request, parent);
  const [earlier] = clientMessageId ? await sentBefore(db, { room, sender, id: clientMessageId }) : [];
  if (earlier) return repeatOf(earlier, body);

  const { keys, absent } = membership ? await addresseesOf(db, room, sender, body) : NOBODY;
  const seq = await nextSeq(db);
  const row: MessageRow = {
    seq,
    room,
    sender,
    recipient,
    body,
    metadata: request.metadata ? JSON.stringify(request.metadata) : null,
    sent_at: now,
    reply_to: parent ? idOf(parent) : null,
    thread: parent ? (parent.thread ?? parent.seq) : null,
    client_id: clientMessageId ?? null,
    former_id: null,
  };
  await Promise.all([
    insertMessage(db, row),
    countInRoom(db, { room, bytes: sizeOf(row) }),
    membership && countForSender(db, { room, agent: sender, ...afterOwnMessage(membership, seq) }),
    ...keys.map((agent) => insertMention(db, { room, agent, seq })),
  ]);
  return { ...resultFor(row), ...(absent.length > 0 && { notInRoom: absent, warning: NOT_IN_ROOM }) };
}
