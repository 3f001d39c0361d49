import { type RawBuilder, sql } from 'kysely';
import { ValidationError } from '../library/errors.ts';
import type { MessagePage } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import { directMessageOf, messageVisibleTo, requireRoom, requireRoomIfNamed } from '../rooms/access.ts';
import { END } from '../storage/counter.ts';
import { type MessageQuery, messagesHolding } from '../storage/search-index.ts';
import { type Db, inboxOf, type Tx } from '../storage/tables.ts';
import { mentionKey } from './mentions.ts';
import { positionOf, requireMessage } from './message.ts';
import { readPage } from './page.ts';

/** Keeps a query to the page's side of `before` and `after`, nearest first. `column` is indexed. */
type InRange = (query: MessageQuery, column?: 'mentions.seq') => MessageQuery;

/** The nearest of those received and of those sent, each by its own index, so that nobody else's are passed over. */
function directMessages(db: Db, agent: string, { offset = 0, limit }: Request.History, inRange: InRange): MessageQuery {
  const all = db.selectFrom('messages').selectAll('messages');
  const direct = all.where(directMessageOf(agent));
  const nearest = (side: MessageQuery): RawBuilder<number> =>
    sql`select seq from ${inRange(side)
      .clearSelect()
      .select('seq')
      .limit(offset + limit + 1)} as side`;
  const [received, sent] = [direct.where('room', '=', inboxOf(agent)), direct.where('sender', '=', agent)];
  return all.where(sql<boolean>`seq in (${nearest(received)} union all ${nearest(sent)})`);
}

async function source(db: Db, request: Request.History, inRange: InRange): Promise<MessageQuery> {
  const { agentName, roomName, thread, mentionsOnly } = request;
  const messages = db.selectFrom('messages').selectAll('messages');
  if (thread !== undefined) {
    if (mentionsOnly) throw new ValidationError('A thread is read whole.', 'Leave out mentionsOnly.');
    const member = await requireMessage(db, thread, agentName);
    const first = member.thread ?? member.seq;
    return inRange(messages.where((eb) => eb.or({ seq: first, thread: first })).where(messageVisibleTo(agentName)));
  }
  if (roomName !== undefined && !mentionsOnly) return inRange(messages.where('room', '=', roomName));
  if (agentName === undefined) {
    throw new ValidationError(mentionsOnly ? 'mentionsOnly needs an agentName.' : '"roomName" is required.');
  }
  if (roomName === undefined) return inRange(directMessages(db, agentName, request, inRange));
  const mentioning = messages
    .innerJoin('mentions', 'mentions.seq', 'messages.seq')
    .where('mentions.room', '=', roomName)
    .where('mentions.agent', '=', mentionKey(agentName));
  return inRange(mentioning as MessageQuery, 'mentions.seq');
}

export async function readHistory({ db }: Tx, request: Request.History): Promise<MessagePage> {
  const { agentName, offset } = request;
  await requireRoomIfNamed(db, request);
  const before = request.before === undefined ? undefined : await positionOf(db, request.before, agentName);
  const after = request.after === undefined ? undefined : await positionOf(db, request.after, agentName);
  const query = await source(db, request, (messages, column) => {
    const seq = sql.ref<number>(column ?? 'messages.seq');
    const older = before === undefined ? messages : messages.where(seq, '<', before);
    return after === undefined ? older.orderBy(seq, 'desc') : older.where(seq, '>', after).orderBy(seq);
  });
  const page = await readPage(offset ? query.offset(offset) : query, request);
  if (after !== undefined) page.messages.reverse();
  return page;
}

export async function searchMessages(tx: Tx, request: Request.Search): Promise<MessagePage> {
  const { agentName, roomName, before } = request;
  const room = roomName === undefined ? undefined : await requireRoom(tx.db, { agentName, roomName });
  const found = messagesHolding(tx, request.query, before ? await positionOf(tx.db, before, agentName) : END, room);
  return readPage(room ? found : found.where(messageVisibleTo(agentName)), request);
}
