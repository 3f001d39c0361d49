import { prepared, type Slots } from '@troika-mcp/store';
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

/** Beyond every seq. */
export const END = Number.MAX_SAFE_INTEGER;
