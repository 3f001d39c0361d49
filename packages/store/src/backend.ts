import type { CompiledQuery, DialectAdapter, QueryCompiler, QueryResult } from 'kysely';

export type Dialect = 'sqlite' | 'postgres';

/** A SQLite file, or the URL of a PostgreSQL database. */
export type Location = { file: string } | { url: string };

export type Access = 'read' | 'write' | 'migrate';

/** All that differs between the databases. Every failure is a `StorageError`. */
export interface Backend {
  readonly dialect: Dialect;
  readonly adapter: DialectAdapter;
  readonly compiler: QueryCompiler;
  /**
   * Connects if need be, takes the write lock unless reading, and gives the database's time.
   * It blocks on the lock for little more than `patienceMs`, if at all.
   */
  begin(access: Access, patienceMs: number): Promise<number>;
  execute<Row>(query: CompiledQuery): Promise<QueryResult<Row>>;
  commit(wake: boolean): Promise<void>;
  /** Never fails. */
  rollback(): Promise<void>;
  /** Calls `wake` after commits that ask for it, as far as it can. Returns the way to stop. */
  listen(wake: () => void): () => void;
  close(): Promise<void>;
}

/** Each driver is loaded on first use. */
export async function loadBackend(app: string, location: Location): Promise<Backend> {
  if ('url' in location) return new (await import('./postgres/backend.ts')).PostgresBackend(app, location.url);
  return new (await import('./sqlite/backend.ts')).SqliteBackend(location.file);
}
