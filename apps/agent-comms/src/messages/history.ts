import { sql } from 'kysely';
import { ValidationError } from '../library/errors.ts';
import type { MessagePage } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import { directMessageOf, messageVisibleTo, requireRoom, requireRoomIfNamed } from '../rooms/access.ts';
import { END } from '../storage/counter.ts';
import { type MessageQuery, messagesHolding } from '../storage/search-index.ts';
import type { Db, Tx } from '../storage/tables.ts';
import { mentionKey } from './mentions.ts';
import { positionOf, requireMessage } from './message.ts';
import { readPage } from './page.ts';

/** The messages to page through, and the indexed column that orders them. */
async function source(db: Db, request: Request.History): Promise<[MessageQuery, 'messages.seq' | 'mentions.seq']> {
  const { agentName, roomName, thread, mentionsOnly } = request;
  const messages = db.selectFrom('messages').selectAll('messages');
  if (thread !== undefined) {
    if (mentionsOnly) throw new ValidationError('A thread is read whole.', 'Leave out mentionsOnly.');
    const member = await requireMessage(db, thread, agentName);
    const first = member.thread ?? member.seq;
    const inThread = messages.where((eb) => eb.or({ seq: first, thread: first }));
    return [inThread.where(messageVisibleTo(agentName)), 'messages.seq'];
  }
  if (roomName !== undefined && !mentionsOnly) return [messages.where('room', '=', roomName), 'messages.seq'];
  if (agentName === undefined) {
    throw new ValidationError(mentionsOnly ? 'mentionsOnly needs an agentName.' : '"roomName" is required.');
  }
  if (roomName === undefined) return [messages.where(directMessageOf(agentName)), 'messages.seq'];
  const mentioning = messages
    .innerJoin('mentions', 'mentions.seq', 'messages.seq')
    .where('mentions.room', '=', roomName)
    .where('mentions.agent', '=', mentionKey(agentName));
  return [mentioning as MessageQuery, 'mentions.seq'];
}

export async function readHistory({ db }: Tx, request: Request.History): Promise<MessagePage> {
  const { agentName, before, after, offset } = request;
  await requireRoomIfNamed(db, request);
  let [query, column] = await source(db, request);
  const seq = sql.ref<number>(column);
  if (before !== undefined) query = query.where(seq, '<', await positionOf(db, before, agentName));
  if (after !== undefined) query = query.where(seq, '>', await positionOf(db, after, agentName));
  if (offset) query = query.offset(offset);
  const page = await readPage(query.orderBy(seq, after === undefined ? 'desc' : 'asc'), request);
  if (after !== undefined) page.messages.reverse();
  return page;
}

export async function searchMessages(tx: Tx, request: Request.Search): Promise<MessagePage> {
  const { agentName, roomName, before } = request;
  const room = roomName === undefined ? undefined : await requireRoom(tx.db, { agentName, roomName });
  const found = messagesHolding(tx, request.query, before ? await positionOf(tx.db, before, agentName) : END, room);
  return readPage(room ? found : found.where(messageVisibleTo(agentName)), request);
}
