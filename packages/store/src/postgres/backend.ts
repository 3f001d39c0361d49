import { randomUUID } from 'node:crypto';
import { type CompiledQuery, PostgresAdapter, PostgresQueryCompiler, type QueryResult } from 'kysely';
import type pg from 'pg';
import type { Access, Backend } from '../backend.ts';
import { PassingError, StorageError } from '../errors.ts';
import { isPrepared } from '../prepared.ts';
import { listen } from './listener.ts';
import { type Connection, hangUp, Server } from './server.ts';

const SHORTEST_LOCK_WAIT_MS = 100;
const LONGEST_LOCK_WAIT_MS = 5000;

/** Settings last for one transaction only, so that they also hold behind a pooler. */
function opening(app: string, access: Access, patienceMs: number): string {
  const lockWaitMs = Math.ceil(Math.min(Math.max(patienceMs, SHORTEST_LOCK_WAIT_MS), LONGEST_LOCK_WAIT_MS));
  const schema = `set local search_path = "${app}", public`;
  const clock = 'select (extract(epoch from clock_timestamp()) * 1000)::bigint as now';
  const lock = [
    'begin isolation level read committed',
    schema,
    `set local lock_timeout = ${lockWaitMs}`,
    // A process that is paused or asleep must not keep the lock from everyone else.
    "set local idle_in_transaction_session_timeout = '10s'",
    `select pg_advisory_xact_lock(hashtext('troika'), hashtext('${app}'))`,
  ].join('; ');
  // `if not exists` would ask for the right to create schemas even where an administrator has made this one.
  const create = `do $$ begin if to_regnamespace('${app}') is null then create schema "${app}"; end if; end $$`;
  return {
    read: `begin isolation level repeatable read read only; ${schema}; ${clock}`,
    write: `${lock}; ${clock}`,
    migrate: `${lock}; ${create}; ${clock}`,
  }[access];
}

export class PostgresBackend implements Backend {
  readonly dialect = 'postgres';
  readonly adapter = new PostgresAdapter();
  readonly compiler = new PostgresQueryCompiler();
  readonly #app: string;
  readonly #server: Server;
  /** Marks this store's own notifications, which its listeners have had already. */
  readonly #signature = randomUUID();
  #connection: Connection | undefined;
  #lost = false;
  #keepsStatements = false;
  #access: Access = 'read';

  constructor(app: string, url: string) {
    this.#app = app;
    this.#server = new Server(app, url);
  }

  async begin(access: Access, patienceMs: number): Promise<number> {
    if (!this.#connection || this.#lost) await this.#connect();
    this.#connection?.ref();
    this.#access = access;
    const results = [await this.#query(opening(this.#app, access, patienceMs))].flat();
    return results.at(-1)?.rows[0].now;
  }

  async execute<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const name = this.#keepsStatements && isPrepared(query) ? query.queryId.queryId : undefined;
    const { rows, rowCount } = await this.#query({ name, text: query.sql, values: [...query.parameters] });
    return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
  }

  async commit(wake: boolean): Promise<void> {
    // A reader has its rows, and need not wait to hear that its snapshot is gone.
    if (this.#access === 'read') this.#query('commit').catch(() => {});
    else await this.#save(wake);
    this.#rest();
  }

  async #save(wake: boolean): Promise<void> {
    const wasLost = this.#lost;
    try {
      await this.#query(wake ? `notify "${this.#app}", '${this.#signature}'; commit` : 'commit');
    } catch (error) {
      if (wasLost || !(error instanceof PassingError)) throw error;
      this.#lost = true;
      throw new StorageError(error.message, {
        next: 'The connection broke while saving: the change may have been made.',
      });
    }
  }

  async rollback(): Promise<void> {
    try {
      await this.#query('rollback');
      this.#rest();
    } catch {
      await this.close();
    }
  }

  listen(wake: () => void): () => void {
    return listen(this.#server, this.#app, this.#signature, wake);
  }

  async close(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    await hangUp(connection);
  }

  /** An idle connection does not keep the process alive. */
  #rest(): void {
    this.#connection?.unref();
  }

  async #connect(): Promise<void> {
    await this.close();
    let connection: Connection | undefined;
    try {
      connection = await this.#server.connect('queries', () => {
        if (connection === this.#connection) this.#lost = true;
      });
    } catch (error) {
      throw this.#server.failure(error);
    }
    this.#connection = connection;
    this.#lost = false;
    // A pooler makes up the process id that it announces, and may run each transaction on another connection.
    const { rows } = await this.#query('select pg_backend_pid() as pid');
    this.#keepsStatements = rows[0].pid === connection.processID;
  }

  async #query(query: string | pg.QueryConfig): Promise<pg.QueryResult> {
    try {
      if (!this.#connection) throw new Error('the connection is closed');
      return await this.#connection.query(query);
    } catch (error) {
      throw this.#server.failure(error);
    }
  }
}
