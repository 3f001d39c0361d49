import { type Kysely, sql } from 'kysely';
import type { Dialect } from './backend.ts';
import { StorageError } from './errors.ts';

/** One step of a schema. Its place in the list is its version, so a released step is never edited or removed. */
export type Migration = (db: Kysely<unknown>, dialect: Dialect) => Promise<unknown>;

export async function storedVersion(db: Kysely<unknown>): Promise<number> {
  const { rows } = await sql<{ version: number | null }>`select max(version) as version from migrations`.execute(db);
  return rows[0]?.version ?? 0;
}

/** Runs under the write lock: of many processes that start at once, one migrates and the rest find it done. */
export async function migrate(db: Kysely<unknown>, dialect: Dialect, migrations: readonly Migration[]): Promise<void> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(db);
  let version = await storedVersion(db);
  if (version > migrations.length) {
    throw new StorageError(`The store has format ${version}, and this release reads up to ${migrations.length}.`, {
      next: 'Upgrade to the release that wrote it.',
    });
  }
  for (const migration of migrations.slice(version)) {
    await migration(db, dialect);
    await sql`insert into migrations (version) values (${++version})`.execute(db);
  }
}
