import { setTimeout as sleep } from 'node:timers/promises';
import type { Kysely } from 'kysely';
import { type Access, type Backend, type Location, loadBackend } from './backend.ts';
import { Changes } from './changes.ts';
import { PassingError, StorageError } from './errors.ts';
import { type Migration, migrate, storedVersion } from './migrate.ts';
import { queryBuilder } from './query-builder.ts';

export interface StoreOptions {
  /** Lower case with underscores. It names the app's schema, lock and channel in a shared PostgreSQL database. */
  app: string;
  location: Location;
  migrations: readonly Migration[];
  /** Shortens the 30 seconds for which a call keeps trying while the store is locked or its server is away. */
  patienceMs?: number;
}

/**
 * The body of a transaction; `now` is the database's clock, in milliseconds since 1970.
 * It may be run again after a lost connection, and it must not call its own store, which runs one at a time.
 */
export type Work<Schema, Result> = (db: Kysely<Schema>, now: number) => Promise<Result>;

const PATIENCE_MS = 30_000;

/** Short for the first second, so that a writer finds the gaps between the steps of another's long task. */
const longestPause = (waitedMs: number): number => Math.min(waitedMs * 4, waitedMs < 1000 ? 20 : 100);

/** One app's database, shared with other processes. It opens and migrates on first use. */
export class Store<Schema> {
  readonly #options: StoreOptions;
  readonly #changes = new Changes((wake) =>
    this.#enqueue(async () => (await this.#open(performance.now())).listen(wake)),
  );
  #loaded: { backend: Backend; db: Kysely<Schema> } | undefined;
  #migrated = false;
  #closed = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: StoreOptions) {
    this.#options = options;
  }

  get dialect(): Backend['dialect'] {
    return 'url' in this.#options.location ? 'postgres' : 'sqlite';
  }

  /** Reads one consistent snapshot, which holds every write acknowledged so far. */
  read<Result>(work: Work<Schema, Result>): Promise<Result> {
    return this.#run('read', work, false);
  }

  /**
   * Runs as the only writer among all processes, and resolves once the result is on disk. A throw undoes it all.
   * Listeners everywhere are woken afterwards, unless `wake` is false.
   */
  write<Result>(work: Work<Schema, Result>, { wake = true }: { wake?: boolean } = {}): Promise<Result> {
    return this.#run('write', work, wake);
  }

  /** Calls `listener` soon after any process writes, and now and then besides. Subscribe first, then read. */
  onChange(listener: () => void): () => void {
    return this.#changes.subscribe(listener);
  }

  /** Lets the transactions already asked for finish. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#queue;
    await this.#changes.stop();
    await this.#loaded?.backend.close();
  }

  #enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.#closed) return Promise.reject(new StorageError('The store has been closed.'));
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    return result;
  }

  #run<Result>(access: Access, work: Work<Schema, Result>, wake: boolean): Promise<Result> {
    const asked = performance.now();
    return this.#enqueue(async () => {
      if (!this.#migrated) await this.#open(asked);
      return this.#persist(asked, (leftMs) => this.#transact(access, work, wake, leftMs));
    });
  }

  async #load(): Promise<{ backend: Backend; db: Kysely<Schema> }> {
    const backend = await loadBackend(this.#options.app, this.#options.location);
    this.#loaded = { backend, db: queryBuilder(backend) };
    return this.#loaded;
  }

  async #open(asked: number): Promise<Backend> {
    const { backend, db } = this.#loaded ?? (await this.#load());
    if (this.#migrated) return backend;
    const { migrations } = this.#options;
    const anyDb = db as Kysely<unknown>;
    // A store that is up to date opens without the write lock. Any other trouble shows again below.
    const version = await this.#transact('read', () => storedVersion(anyDb), false, 0).catch(() => undefined);
    if (version !== migrations.length) {
      const upgrade = (): Promise<void> => migrate(anyDb, backend.dialect, migrations);
      await this.#persist(asked, (leftMs) => this.#transact('migrate', upgrade, false, leftMs));
    }
    this.#migrated = true;
    return backend;
  }

  async #persist<Result>(since: number, attempt: (leftMs: number) => Promise<Result>): Promise<Result> {
    const patienceMs = Math.min(this.#options.patienceMs ?? Infinity, PATIENCE_MS);
    for (;;) {
      try {
        return await attempt(since + patienceMs - performance.now());
      } catch (error) {
        const waited = performance.now() - since;
        if (!(error instanceof PassingError)) throw error;
        if (waited > patienceMs) throw new StorageError(error.message, error);
        await sleep(1 + Math.random() * longestPause(waited));
      }
    }
  }

  async #transact<Result>(access: Access, work: Work<Schema, Result>, wake: boolean, leftMs: number): Promise<Result> {
    const { backend, db } = this.#loaded ?? (await this.#load());
    try {
      const result = await work(db, await backend.begin(access, leftMs));
      await backend.commit(wake);
      if (wake) this.#changes.announce();
      return result;
    } catch (error) {
      await backend.rollback();
      throw error;
    }
  }
}
