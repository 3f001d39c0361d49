import { prepared, type Slots } from '@troika-mcp/store';
import { type Expression, type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import type { Unread } from '../library/message-types.ts';
import { mentionKey } from '../messages/mentions.ts';
import { allMemberships, type Membership } from '../rooms/access.ts';
import { isHidden } from '../storage/counter.ts';
import type { Db, MemberRow, MessageRow, Tables, Tx } from '../storage/tables.ts';
import { returnedSeqs, unreadCount } from './progress.ts';

export type UnreadRow = MessageRow & { mentions_member: boolean | number };

type Marks = Pick<MemberRow, 'room' | 'agent' | 'read_seq' | 'mention_seq'> & { key: string };
type Window = Marks & { before: number; limit: number };

const marksOf = ({ room, agent, read_seq, mention_seq }: MemberRow): Marks => ({
  room,
  agent,
  key: mentionKey(agent),
  read_seq,
  // Whatever has been read in order is behind this mark as well.
  mention_seq: Math.max(read_seq, mention_seq),
});

const mentioning = (key: Expression<string> | string): RawBuilder<boolean> =>
  sql`exists (select 1 from mentions where room = messages.room and agent = ${key} and seq = messages.seq)`;

function pastMarks(db: Db, marks: Marks | Slots<Marks>): SelectQueryBuilder<Tables, 'messages', object> {
  return db
    .selectFrom('messages')
    .where('room', '=', marks.room)
    .where('seq', '>', marks.read_seq)
    .where('sender', '!=', marks.agent)
    .where((eb) => eb.or([eb('seq', '>', marks.mention_seq), eb.not(mentioning(marks.key))]));
}

function mentionsPastMarks(db: Db, marks: Slots<Marks>): SelectQueryBuilder<Tables, 'mentions' | 'messages', object> {
  return db
    .selectFrom('mentions')
    .innerJoin('messages', 'messages.seq', 'mentions.seq')
    .where('mentions.room', '=', marks.room)
    .where('mentions.agent', '=', marks.key)
    .where('mentions.seq', '>', marks.mention_seq)
    .where('sender', '!=', marks.agent);
}

const nextMessages = prepared((db: Db, window: Slots<Window>) =>
  pastMarks(db, window)
    .selectAll()
    .where((eb) => eb.or([eb('recipient', 'is', null), eb.not(isHidden)]))
    .select(mentioning(window.key).as('mentions_member'))
    .where('seq', '<', window.before)
    .orderBy('seq')
    .limit(window.limit),
);

const nextMentions = prepared((db: Db, window: Slots<Window>) =>
  mentionsPastMarks(db, window)
    .selectAll('messages')
    .select(sql.lit(1).as('mentions_member'))
    .where('mentions.seq', '<', window.before)
    .orderBy('mentions.seq')
    .limit(window.limit),
);

const countMentions = prepared((db: Db, marks: Slots<Marks>) =>
  mentionsPastMarks(db, marks).select((eb) => [
    eb.fn.countAll<number>().as('count'),
    eb.fn.max('mentions.seq').as('last'),
  ]),
);

async function returnedRows(db: Db, member: MemberRow, mentionsOnly: boolean, limit?: number): Promise<UnreadRow[]> {
  const seqs = returnedSeqs(member);
  if (seqs.length === 0) return [];
  const mentionsMember = mentioning(mentionKey(member.agent));
  return db
    .selectFrom('messages')
    .selectAll()
    .select(mentionsMember.as('mentions_member'))
    .where('seq', 'in', (mentionsOnly ? seqs : seqs.slice(0, limit)).map(sql.lit))
    .$if(mentionsOnly, (query) => query.where(mentionsMember))
    .execute();
}

/** A member's oldest unread messages, in no order: at least the first `limit` of those before `before`. */
export async function unreadRows(
  db: Db,
  member: MemberRow,
  mentionsOnly: boolean,
  bounds: { before: number; limit: number },
): Promise<UnreadRow[]> {
  const next = await (mentionsOnly ? nextMentions : nextMessages)(db, { ...marksOf(member), ...bounds });
  return [...(await returnedRows(db, member, mentionsOnly, bounds.limit)), ...next];
}

/** For each of an agent's rooms, the first message and the first mention past its marks, in one query. */
export const firstPastMarks = prepared((db: Db, { agent, key }: Slots<{ agent: string; key: string }>) => {
  const pastRead = sql`room = members.room and seq > read_seq`;
  return db
    .selectFrom('members')
    .select([
      'room',
      sql<number | null>`(select min(seq) from messages where ${pastRead})`.as('message'),
      sql<number | null>`(select min(seq) from mentions where ${pastRead} and agent = ${key} and seq > mention_seq)`.as(
        'mention',
      ),
    ])
    .where('agent', '=', agent);
});

/** Counts the rows themselves, for an import that cannot trust a counter. Hidden ones count too. */
export async function recountUnread(db: Db, member: MemberRow, upTo: number): Promise<number> {
  const past = pastMarks(db, marksOf(member)).where('seq', '<=', upTo).select(db.fn.countAll<number>().as('count'));
  return (await past.executeTakeFirstOrThrow()).count + returnedSeqs(member).length;
}

/** The seqs of the unread messages up to `upTo`, hidden ones too. */
export async function unreadSeqs(db: Db, member: MemberRow, upTo: number): Promise<number[]> {
  const past = await pastMarks(db, marksOf(member)).where('seq', '<=', upTo).select('seq').execute();
  return [...returnedSeqs(member), ...past.map(({ seq }) => seq)];
}

async function unreadIn(db: Db, member: Membership): Promise<Unread> {
  if (member.kind === 'inbox') {
    const shown = db
      .selectFrom('messages')
      .where('room', '=', member.room)
      .where((eb) => eb.not(isHidden));
    const newest = await shown.select('seq').orderBy('seq', 'desc').limit(1).executeTakeFirst();
    return { mentions: 0, direct: unreadCount(member), newest: newest?.seq ?? 0 };
  }
  const [past] = await countMentions(db, marksOf(member));
  const returned = (await returnedRows(db, member, true)).map((row) => row.seq);
  return { mentions: Number(past?.count) + returned.length, direct: 0, newest: Math.max(past?.last ?? 0, ...returned) };
}

export async function unreadFor({ db }: Tx, agent: string): Promise<Unread> {
  const total = { mentions: 0, direct: 0, newest: 0 };
  for (const member of await allMemberships(db, { agent })) {
    if (unreadCount(member) === 0) continue;
    const { mentions, direct, newest } = await unreadIn(db, member);
    total.mentions += mentions;
    total.direct += direct;
    total.newest = Math.max(total.newest, newest);
  }
  return total;
}
