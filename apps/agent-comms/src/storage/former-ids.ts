import { type RawBuilder, sql } from 'kysely';

// Imported ids are random, so one index of them all would be rewritten by every step of an import or a clearing.
// They are indexed within blocks of neighbouring messages instead, and a look-up tries each block.

const BLOCK = '(seq / 4096)';

export const FORMER_ID_INDEX = `create index messages_by_former_id on messages (${BLOCK}, former_id)
  where former_id is not null`;

const blockAfter = (block: string): string =>
  `(select min(${BLOCK}) from messages where former_id is not null and ${BLOCK} > ${block})`;

const BLOCKS = `with recursive blocks (block) as (
  select ${blockAfter('-1')} union all select ${blockAfter('block')} from blocks where block is not null)`;

/** A condition on `messages`. */
export const formerIdIs = (id: string): RawBuilder<boolean> =>
  sql`(${sql.raw(BLOCK)} in (${sql.raw(BLOCKS)} select block from blocks) and former_id = ${id})`;
