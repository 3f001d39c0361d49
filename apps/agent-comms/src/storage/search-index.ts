import type { Dialect } from '@troika-mcp/store';
import { type Kysely, type SelectQueryBuilder, sql } from 'kysely';
import type { Db, MessageRow, RoomRow, Tables, Tx } from './tables.ts';

// Both databases index trigrams, which need no word breaks.

const SQLITE_INDEX = [
  "create virtual table message_text using fts5 (body, content = '', contentless_delete = 1, tokenize = 'trigram')",
  // By default the index is rewritten whenever a tenth of it has been deleted: at every step of clearing a large room.
  "insert into message_text (message_text, rank) values ('deletemerge', 90)",
  // A step of an import then adds one piece to the index, not several.
  "insert into message_text (message_text, rank) values ('hashsize', 8000000)",
  `create trigger index_message after insert on messages
   begin insert into message_text (rowid, body) values (new.seq, new.body); end`,
  'create trigger forget_message after delete on messages begin delete from message_text where rowid = old.seq; end',
];

export async function createSearchIndex(db: Kysely<unknown>, dialect: Dialect): Promise<void> {
  if (dialect === 'sqlite') {
    for (const statement of SQLITE_INDEX) await sql.raw(statement).execute(db);
    return;
  }
  await sql`create extension if not exists pg_trgm`.execute(db);
  // The database may have had the extension already, in any schema.
  const home = sql<{
    name: string;
  }>`select extnamespace::regnamespace as name from pg_extension where extname = 'pg_trgm'`;
  const schema = sql.raw(String((await home.execute(db)).rows[0]?.name));
  await sql`create index message_text on messages using gin (body ${schema}.gin_trgm_ops)`.execute(db);
}

/** FTS5's default. */
const AUTOMERGE = 4;
const PAGES_PER_MERGE = 200;

const tellIndex = (db: Db, command: string, value: number): Promise<unknown> =>
  sql`insert into message_text (message_text, rank) values (${command}, ${sql.lit(value)})`.execute(db);

/** Runs a large deletion without FTS5's own merging, which would rewrite most of the index in that transaction. */
export async function withoutMerging<Result>({ db, dialect }: Tx, deletion: () => Promise<Result>): Promise<Result> {
  if (dialect === 'postgres') return deletion();
  await tellIndex(db, 'automerge', 0);
  const result = await deletion();
  await tellIndex(db, 'automerge', AUTOMERGE);
  return result;
}

/** Does a step's worth of the merging that was put off, and tells whether that was all. */
export async function mergeSome({ db, dialect }: Tx): Promise<boolean> {
  if (dialect === 'postgres') return true;
  const written = async (): Promise<number> =>
    Number((await sql<{ pages: number }>`select total_changes() as pages`.execute(db)).rows[0]?.pages);
  const before = await written();
  await tellIndex(db, 'merge', PAGES_PER_MERGE);
  return (await written()) - before < PAGES_PER_MERGE;
}

/** Until it next samples the table by itself, PostgreSQL would sort every hit of a common word. */
export async function refreshStatistics({ db, dialect }: Tx): Promise<void> {
  if (dialect === 'postgres') await sql`analyze (skip_locked) messages`.execute(db);
}

export type MessageQuery = SelectQueryBuilder<Tables, 'messages', MessageRow>;

/** Reading a room of this size takes less time than sifting a common word's hits from all other rooms. */
const SMALL_ROOM = 5000;

/** SQLite's LIKE ignores the case of ASCII letters only, so each letter's forms are spelt out for GLOB. */
function globFor(text: string): string {
  const formsOf = (character: string): string => {
    const cases = [character, character.toLowerCase(), character.toUpperCase()];
    const forms = [...new Set(cases)].filter((form) => [...form].length === 1);
    return forms.length > 1 || '*?['.includes(character) ? `[${forms.join('')}]` : character;
  };
  return `*${Array.from(text, formsOf).join('')}*`;
}

/** The messages before `before` that hold `text` in any letter case, newest first. */
export function messagesHolding({ db, dialect }: Tx, text: string, before: number, room?: RoomRow): MessageQuery {
  const everywhere = db.selectFrom('messages').selectAll('messages');
  const messages = room ? everywhere.where('room', '=', room.name) : everywhere;
  const newest = messages.where('seq', '<', before).orderBy('seq', 'desc');
  if (dialect === 'postgres') return newest.where('body', 'ilike', `%${text.replace(/[%_\\]/g, '\\$&')}%`);
  if ([...text].length < 3 || (room && room.message_count <= SMALL_ROOM)) {
    return newest.where(sql<boolean>`body glob ${globFor(text)}`);
  }
  // FTS5 seeks only by a whole number, and the driver binds every number as a float.
  return messages
    .innerJoin(sql<never>`message_text`.as('found'), (join) => join.on(sql<boolean>`found.rowid = messages.seq`))
    .where(sql<boolean>`found.body match ${`"${text.replaceAll('"', '""')}"`}`)
    .where(sql<boolean>`found.rowid < cast(${before} as integer)`)
    .orderBy(sql`found.rowid`, 'desc') as MessageQuery;
}
