import type Database from 'better-sqlite3';
import { type CompiledQuery, type QueryResult, SqliteAdapter, SqliteQueryCompiler } from 'kysely';
import type { Access, Backend } from '../backend.ts';
import { sqliteFailure } from './failure.ts';
import { openFile } from './open-file.ts';
import { WakeFile } from './wake-file.ts';

const CACHED_STATEMENTS = 200;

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
    const database = openFile(this.#file);
    try {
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
