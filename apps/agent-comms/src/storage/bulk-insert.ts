import { sql } from 'kysely';
import type { Tables, Tx } from './tables.ts';

/** One statement for any number of rows, since SQLite starts a new piece of the search index with each. */
export async function insertRows<Table extends keyof Tables>(
  { db, dialect }: Tx,
  table: Table,
  rows: Tables[Table][],
): Promise<void> {
  if (!rows[0]) return;
  const columns = Object.keys(rows[0]);
  const names = sql.join(columns.map(sql.ref));
  const fields = sql.join(columns.map((_, index) => sql`value ->> ${sql.lit(index)}`));
  const inOrder = (row: object): unknown[] => columns.map((column) => row[column as keyof object]);
  const source =
    dialect === 'sqlite'
      ? sql`${fields} from jsonb_each(${JSON.stringify(rows.map(inOrder))})`
      : sql`${names} from json_populate_recordset(null::${sql.table(table)}, ${JSON.stringify(rows)})`;
  await sql`insert into ${sql.table(table)} (${names}) select ${source}`.execute(db);
}
