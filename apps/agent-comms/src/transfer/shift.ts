import { asReturned, returnedSeqs } from '../delivery/progress.ts';
import { unreadRows } from '../delivery/unread.ts';
import { seqSpelledBy } from '../messages/message.ts';
import { findMembership } from '../rooms/access.ts';
import { END } from '../storage/counter.ts';
import type { Db } from '../storage/tables.ts';
import type { Entry, Row } from './format.ts';

async function shiftedMember(db: Db, row: Row<'members'>, by: number): Promise<Row<'members'>> {
  // Only an inbox can be there already. The new marks pass over its unread messages, so those are listed.
  const existing = await findMembership(db, row.agent, row.room);
  const unread = existing ? await unreadRows(db, existing, false, { before: by + 1, limit: END }) : [];
  return {
    ...row,
    start_seq: existing?.start_seq ?? row.start_seq + by,
    read_seq: row.read_seq + by,
    mention_seq: row.mention_seq + by,
    event_seq: row.event_seq + by,
    returned: asReturned([...unread.map(({ seq }) => seq), ...returnedSeqs(row).map((seq) => seq + by)]),
  };
}

function shiftedMessage(row: Row<'messages'>, by: number): Row<'messages'> {
  const parent = seqSpelledBy(row.reply_to ?? '');
  const reply_to = parent === undefined ? row.reply_to : String(parent + by);
  return { ...row, seq: row.seq + by, thread: row.thread === null ? null : row.thread + by, reply_to };
}

/** A record renumbered to follow the `by` numbers that the store has used. In a new store, nothing changes. */
export async function shifted(db: Db, entry: Entry, by: number): Promise<Entry> {
  if (entry.type === 'members') return { ...entry, row: await shiftedMember(db, entry.row, by) };
  if (entry.type === 'messages') return { ...entry, row: shiftedMessage(entry.row, by) };
  return 'seq' in entry.row ? ({ ...entry, row: { ...entry.row, seq: entry.row.seq + by } } as Entry) : entry;
}
