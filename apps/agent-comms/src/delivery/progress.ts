import type { Progress } from '../storage/tables.ts';

// A member has received every message up to `read_seq`, and every mention up to `mention_seq`, except those
// in `returned`. The marks never move back, so taking back one reply cannot repeat the replies after it.

export interface Item {
  seq: number;
  mentionsMember: boolean;
}

/** What one reply carried from one room. */
export interface Parcel {
  room: string;
  /** The member's oldest unread messages, or its oldest unread mentions. */
  items: Item[];
  mentionsOnly: boolean;
  eventSeqs: number[];
}

type Counted = Progress & { message_count: number };

/** Nothing up to `seq` is unread, in a room that holds `messageCount` messages. */
export function startingAt(seq: number, messageCount: number): Progress {
  return { start_seq: seq, read_seq: seq, mention_seq: seq, event_seq: seq, returned: '[]', settled: messageCount };
}

export const unreadCount = (member: Counted): number => member.message_count - member.settled;

export const returnedSeqs = (progress: Pick<Progress, 'returned'>): number[] => JSON.parse(progress.returned);

export const asReturned = (seqs: number[]): string => JSON.stringify(seqs.toSorted((a, b) => a - b));

export function hasReceived(progress: Progress, { seq, mentionsMember }: Item): boolean {
  const passed = seq <= progress.read_seq || (mentionsMember && seq <= progress.mention_seq);
  return passed && !returnedSeqs(progress).includes(seq);
}

/** With nothing unread the mark moves too, so that a later wait need not step over the member's own messages. */
export function afterOwnMessage(member: Counted, seq: number): Pick<Progress, 'read_seq' | 'settled'> {
  return { read_seq: unreadCount(member) === 0 ? seq : member.read_seq, settled: member.settled + 1 };
}

// Both of these may be applied twice, or after the room was cleared or entered anew.

export function afterDelivery(progress: Progress, parcel: Parcel): Progress {
  const fresh = parcel.items.filter((item) => !hasReceived(progress, item)).map((item) => item.seq);
  const mark = parcel.mentionsOnly ? 'mention_seq' : 'read_seq';
  return {
    ...progress,
    [mark]: Math.max(progress[mark], ...fresh),
    event_seq: Math.max(progress.event_seq, ...parcel.eventSeqs),
    returned: asReturned(returnedSeqs(progress).filter((seq) => !fresh.includes(seq))),
    settled: progress.settled + fresh.length,
  };
}

export function afterLoss(progress: Progress, parcel: Parcel): Progress {
  const lost = parcel.items.filter((item) => item.seq > progress.start_seq && hasReceived(progress, item));
  const beforeEvents = Math.min(progress.event_seq, ...parcel.eventSeqs.map((seq) => seq - 1));
  return {
    ...progress,
    event_seq: Math.max(progress.start_seq, beforeEvents),
    returned: asReturned([...returnedSeqs(progress), ...lost.map((item) => item.seq)]),
    settled: progress.settled - lost.length,
  };
}
