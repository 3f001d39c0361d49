import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf } from '@troika-mcp/core/validation';
import Database from 'better-sqlite3';
import { type CompiledQuery, type QueryResult, SqliteAdapter, SqliteQueryCompiler } from 'kysely';
import type { Access, Backend } from '../backend.ts';
import { sqliteFailure } from './failure.ts';
import { WakeFile } from './wake-file.ts';

const CACHED_STATEMENTS = 200;

/** SQLite gives its other files the mode of this one. */
function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    // Never opened if it exists: closing it would drop the locks of this process's other connections.
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
}

export class SqliteBackend implements Backend {
  readonly dialect = 'sqlite';
  readonly adapter = new SqliteAdapter();
  readonly compiler = new SqliteQueryCompiler();
  readonly #file: string;
  readonly #statements = new Map<string, Database.Statement>();
  #open: { database: Database.Database; wakeFile: WakeFile } | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  async begin(access: Access): Promise<number> {
    this.#run(access === 'read' ? 'begin' : 'begin immediate');
    return Date.now();
  }

  async execute<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    return this.#run(sql, parameters);
  }

  async commit(wake: boolean): Promise<void> {
    this.#run('commit');
    if (wake) this.#open?.wakeFile.ring();
  }

  async rollback(): Promise<void> {
    try {
      if (this.#open?.database.inTransaction) this.#run('rollback');
    } catch {
      await this.close();
    }
  }

  listen(wake: () => void): () => void {
    return (this.#open ?? this.#connect()).wakeFile.listen(wake);
  }

  async close(): Promise<void> {
    this.#statements.clear();
    this.#open?.database.close();
    this.#open?.wakeFile.close();
    this.#open = undefined;
  }

  #connect(): { database: Database.Database; wakeFile: WakeFile } {
    createPrivately(this.#file);
    // SQLite's own wait for a lock would block the event loop, so the store does the waiting.
    const database = new Database(this.#file, { timeout: 0 });
    try {
      database.exec('pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on');
      // After a large transaction, the log shrinks back to this.
      database.pragma(`journal_size_limit = ${16 * 1024 * 1024}`);
      this.#open = { database, wakeFile: new WakeFile(`${this.#file}-wake`) };
      return this.#open;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  #prepare(sql: string): Database.Statement {
    const statement = (this.#open ?? this.#connect()).database.prepare(sql);
    if (this.#statements.size >= CACHED_STATEMENTS) this.#statements.clear();
    this.#statements.set(sql, statement);
    return statement;
  }

  #run<Row>(sql: string, parameters: readonly unknown[] = []): QueryResult<Row> {
    try {
      const statement = this.#statements.get(sql) ?? this.#prepare(sql);
      if (statement.reader) return { rows: statement.all(parameters) as Row[] };
      return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
    } catch (error) {
      throw sqliteFailure(this.#file, error);
    }
  }
}
