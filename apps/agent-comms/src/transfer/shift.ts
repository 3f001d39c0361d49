import { asReturned, returnedSeqs } from '../delivery/progress.ts';
import { seqSpelledBy } from '../messages/message.ts';
import type { Entry, Row } from './format.ts';

function shiftedMember(row: Row<'members'>, by: number): Row<'members'> {
  return {
    ...row,
    start_seq: row.start_seq + by,
    read_seq: row.read_seq + by,
    mention_seq: row.mention_seq + by,
    event_seq: row.event_seq + by,
    returned: asReturned(returnedSeqs(row).map((seq) => seq + by)),
  };
}

function shiftedMessage(row: Row<'messages'>, by: number): Row<'messages'> {
  const parent = seqSpelledBy(row.reply_to ?? '');
  const reply_to = parent === undefined ? row.reply_to : String(parent + by);
  return { ...row, seq: row.seq + by, thread: row.thread === null ? null : row.thread + by, reply_to };
}

/** A record renumbered to follow the `by` numbers that the store has used. In a new store, nothing changes. */
export function shifted(entry: Entry, by: number): Entry {
  if (entry.type === 'members') return { ...entry, row: shiftedMember(entry.row, by) };
  if (entry.type === 'messages') return { ...entry, row: shiftedMessage(entry.row, by) };
  return 'seq' in entry.row ? ({ ...entry, row: { ...entry.row, seq: entry.row.seq + by } } as Entry) : entry;
}
