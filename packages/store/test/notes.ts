import { Store } from '../src/index.ts';

export const migrations = [
  (db) =>
    db.schema
      .createTable('notes')
      .addColumn('n', 'bigint', (column) => column.primaryKey())
      .execute(),
  (db) => db.schema.alterTable('notes').addColumn('text', 'text').execute(),
];

export const openNotes = (location, options = {}) => new Store({ app: 'notes', location, migrations, ...options });

export const readNotes = (store) => store.read((db) => db.selectFrom('notes').selectAll().orderBy('n').execute());

/** Reads and then writes, so two writers at once would collide. */
export const addNote = (store, text) =>
  store.write(async (db) => {
    const { count } = await db.selectFrom('notes').select(db.fn.countAll().as('count')).executeTakeFirstOrThrow();
    await db
      .insertInto('notes')
      .values({ n: count + 1, text })
      .execute();
  });
