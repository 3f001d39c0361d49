import { type Compilable, type CompiledQuery, type Expression, type Kysely, sql } from 'kysely';

/** Stand-ins for the values that each run of a prepared query supplies. */
export type Slots<Values> = { [Name in keyof Values]-?: Expression<Values[Name]> };

class Slot {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

const reused = new WeakSet<CompiledQuery['queryId']>();

/** Whether a query comes from `prepared`, and so is worth keeping on the server. */
export const isPrepared = (query: CompiledQuery): boolean => reused.has(query.queryId);

const slots = new Proxy({}, { get: (_, name: string) => sql.val(new Slot(name)) });

/** A query for a hot path. Building one takes longer than SQLite takes to run it, so it is built once. */
export function prepared<Schema, Values, Row>(
  build: (db: Kysely<Schema>, slots: Slots<Values>) => Compilable<Row>,
): (db: Kysely<Schema>, values: Values) => Promise<Row[]> {
  const compiled = new WeakMap<Kysely<Schema>, CompiledQuery<Row>>();
  return async (db, values) => {
    const query = compiled.get(db) ?? build(db, slots as Slots<Values>).compile();
    compiled.set(db, query);
    reused.add(query.queryId);
    const parameters = query.parameters.map((item) =>
      item instanceof Slot ? values[item.name as keyof Values] : item,
    );
    return (await db.executeQuery<Row>({ ...query, parameters })).rows;
  };
}
