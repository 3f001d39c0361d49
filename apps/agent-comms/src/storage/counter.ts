import { prepared, type Slots } from '@troika-mcp/store';
import { type RawBuilder, sql } from 'kysely';
import type { Db } from './tables.ts';

const advance = prepared((db: Db, { count }: Slots<{ count: number }>) =>
  db
    .updateTable('counter')
    .set((eb) => ({ seq: eb('seq', '+', count) }))
    .returning('seq'),
);

/** Takes `count` numbers and returns the last. It is a row, since a sequence's numbers can commit out of order. */
export async function nextSeq(db: Db, count = 1): Promise<number> {
  return Number((await advance(db, { count }))[0]?.seq);
}

export async function lastSeq(db: Db): Promise<number> {
  return (await db.selectFrom('counter').select('seq').executeTakeFirstOrThrow()).seq;
}

/** Keeps the messages with these seqs from everyone, in place of any that were hidden. */
export async function hideSeqs(db: Db, after: number, upTo: number): Promise<void> {
  await db.updateTable('counter').set({ hidden_after: after, hidden_up_to: upTo }).execute();
}

export const showAllSeqs = (db: Db): Promise<void> => hideSeqs(db, 0, 0);

/** A condition on `messages`. Only direct ones need it, since the rooms of the others are hidden too. */
export const isHidden: RawBuilder<boolean> = sql`(messages.seq > (select hidden_after from counter)
  and messages.seq <= (select hidden_up_to from counter))`;

/** Beyond every seq. */
export const END = Number.MAX_SAFE_INTEGER;
