import { randomUUID } from 'node:crypto';
import { type RawBuilder, sql } from 'kysely';
import { StorageError } from '../library/errors.ts';
import { isHidden, lastSeq } from '../storage/counter.ts';
import type { Database } from '../storage/database.ts';
import type { Db } from '../storage/tables.ts';
import { FORMAT, RECORDS, type Table, VERSION } from './format.ts';

const BATCH = 1000;

const line = (record: object): string => `${JSON.stringify(record)}\n`;

function withoutUnfinishedImport(table: Table): RawBuilder<unknown> {
  if (table === 'agents') return sql`true`;
  if (table === 'messages') return sql`not ${isHidden}`;
  return sql`${sql.ref(table === 'rooms' ? 'name' : 'room')} not in (select name from rooms where kind = 'importing')`;
}

async function* batchesOf(db: Db, table: Table): AsyncGenerator<object[]> {
  const { order, row } = RECORDS[table];
  const columns = sql.join(Object.keys(row.shape).map(sql.ref));
  const key = sql.join(order.map(sql.ref));
  const whole = withoutUnfinishedImport(table);
  let where = sql`where ${whole}`;
  for (;;) {
    const query = sql<Record<string, unknown>>`select ${columns} from ${sql.table(table)} ${where} order by ${key}`;
    const { rows } = await sql<Record<string, unknown>>`${query} limit ${BATCH}`.execute(db);
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    where = sql`where ${whole} and (${key}) > (${sql.join(order.map((column) => last[column]))})`;
  }
}

export async function exportStore(database: Database, write: (text: string) => unknown): Promise<void> {
  let begun = false;
  await database.read(async ({ db }) => {
    const head = line({ format: FORMAT, version: VERSION, id: randomUUID(), last_seq: await lastSeq(db) });
    // The store runs a transaction again after a lost connection, but what was written cannot be taken back.
    if (begun) throw new StorageError('The connection was lost during the export, which is incomplete.');
    begun = true;
    await write(head);
    let records = 0;
    for (const type of Object.keys(RECORDS) as Table[]) {
      for await (const rows of batchesOf(db, type)) {
        await write(rows.map((row) => line({ type, ...row })).join(''));
        records += rows.length;
      }
    }
    await write(line({ type: 'end', records }));
  });
}
