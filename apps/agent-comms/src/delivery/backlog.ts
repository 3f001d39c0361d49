import type { Message, RoomEvent } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import { mentionKey } from '../messages/mentions.ts';
import { toMessage } from '../messages/message.ts';
import { fitting, pageSize } from '../messages/page.ts';
import { allMemberships, findMembership, type Membership } from '../rooms/access.ts';
import { END } from '../storage/counter.ts';
import { type Db, type EventRow, inboxOf, isoTime } from '../storage/tables.ts';
import { type Parcel, returnedSeqs, unreadCount } from './progress.ts';
import { firstPastMarks, type UnreadRow, unreadRows } from './unread.ts';

const MESSAGES_PER_WAIT = 1000;
const EVENTS_PER_WAIT = 20;
/** So many are read outright, which is quicker than first asking which of them matter. */
const FEW_ROOMS = 2;

/** What a wait listens for. */
export type Interest = Pick<Request.Wait, 'agentName' | 'roomName' | 'mentionsOnly' | 'includeEvents'>;

export interface Backlog {
  messages: Message[];
  events: RoomEvent[];
  hasMore: boolean;
  parcels: Parcel[];
}

/** The rooms that a wait covers, with the inbox. */
export async function coveredBy(db: Db, { agentName: agent, roomName }: Interest): Promise<Membership[]> {
  if (roomName === undefined) return allMemberships(db, { agent });
  const found = await Promise.all([findMembership(db, agent, roomName), findMembership(db, agent, inboxOf(agent))]);
  return found.filter((membership) => membership !== undefined);
}

/** Every direct message is for its recipient, mention or not. */
const takesMentionsOnly = (member: Membership, interest: Interest): boolean =>
  interest.mentionsOnly === true && member.kind !== 'inbox';

/** The rooms with anything unread, each with a seq before which it has nothing for this wait, lowest first. */
async function roomsToRead(db: Db, members: Membership[], interest: Interest): Promise<[Membership, number][]> {
  const behind = members.filter((member) => unreadCount(member) > 0);
  if (behind.length <= FEW_ROOMS) return behind.map((member) => [member, 0]);
  const rows = await firstPastMarks(db, { agent: interest.agentName, key: mentionKey(interest.agentName) });
  const firsts = new Map(rows.map((row) => [row.room, row]));
  const startOf = (member: Membership): number =>
    returnedSeqs(member).length > 0
      ? 0
      : (firsts.get(member.room)?.[takesMentionsOnly(member, interest) ? 'mention' : 'message'] ?? END);
  return behind.map((member): [Membership, number] => [member, startOf(member)]).sort((a, b) => a[1] - b[1]);
}

/** The first `limit` unread messages of all rooms. Once that many are in hand, only older ones are looked for. */
async function oldestUnread(db: Db, members: Membership[], interest: Interest, limit: number): Promise<UnreadRow[]> {
  let rows: UnreadRow[] = [];
  for (const [member, start] of await roomsToRead(db, members, interest)) {
    const before = rows[limit - 1]?.seq ?? END;
    if (start >= before) break;
    const more = await unreadRows(db, member, takesMentionsOnly(member, interest), { before, limit });
    rows = [...rows, ...more].sort((a, b) => a.seq - b.seq).slice(0, limit);
  }
  return rows;
}

function oldestEvents(db: Db, { agentName, roomName }: Interest): Promise<EventRow[]> {
  return db
    .selectFrom('members')
    .innerJoin('events', (join) => join.onRef('events.room', '=', 'members.room').onRef('seq', '>', 'event_seq'))
    .selectAll('events')
    .where('members.agent', '=', agentName)
    .where('members.left_at', 'is', null)
    .where('events.agent', '!=', agentName)
    .$if(roomName !== undefined, (query) => query.where('members.room', '=', String(roomName)))
    .orderBy('seq')
    .limit(EVENTS_PER_WAIT + 1)
    .execute();
}

const toEvent = ({ kind, agent, room, at }: EventRow): RoomEvent => ({
  type: kind,
  agentName: agent,
  roomName: room,
  timestamp: isoTime(at),
});

/** The next page of what a wait would return. Reading it marks nothing. */
export async function readBacklog(
  db: Db,
  members: Membership[],
  interest: Interest,
  maxChars = Infinity,
): Promise<Backlog> {
  const size = pageSize(MESSAGES_PER_WAIT, maxChars);
  const unread = await oldestUnread(db, members, interest, size + 1);
  const happened = interest.includeEvents ? await oldestEvents(db, interest) : [];
  const events = happened.slice(0, EVENTS_PER_WAIT).map(toEvent);
  const messages = fitting(unread.slice(0, size).map(toMessage), maxChars - JSON.stringify(events).length);

  const taken = unread.slice(0, messages.length);
  const told = happened.slice(0, events.length);
  const rooms = new Set([...taken, ...told].map((row) => row.room));
  const parcelFor = (member: Membership): Parcel => ({
    room: member.room,
    items: taken
      .filter((row) => row.room === member.room)
      .map((row) => ({ seq: row.seq, mentionsMember: Boolean(row.mentions_member) })),
    mentionsOnly: takesMentionsOnly(member, interest),
    eventSeqs: told.filter((row) => row.room === member.room).map((row) => row.seq),
  });
  const parcels = members.filter((member) => rooms.has(member.room)).map(parcelFor);
  return { messages, events, hasMore: taken.length < unread.length || told.length < happened.length, parcels };
}
