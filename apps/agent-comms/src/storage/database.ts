import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { StorageError, Store } from '@troika-mcp/store';
import type { ImportReport } from '../library/room-types.ts';
import { addMark, hasMark, OWN_FOLDER } from '../transfer/marks.ts';
import { migrations } from './migrations.ts';
import { pausing, type Step } from './steps.ts';
import type { Job, Tables } from './tables.ts';

function dataFolder(given: string | undefined): string {
  const folder = given || process.env.AGENT_COMM_DATA_DIR || '~/.agent-communication-mcp';
  // A client's JSON config passes through no shell.
  return resolve(folder.replace(/^~(?=$|[\\/])/, () => homedir()));
}

export const holdsOldFiles = (folder: string): boolean =>
  ['rooms.json', 'rooms'].some((name) => existsSync(join(folder, name)));

/** Stops waiting for the first import, which goes on. */
function within(ms: number, firstImport: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const next = 'Nothing was changed. Try again.';
    const timer = setTimeout(
      () => reject(new StorageError('The old data folder is still being imported.', { next })),
      ms,
    );
    firstImport.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** The app's store. Files that agent-communication-mcp left in its folder are imported before the first use. */
export class Database {
  readonly #store: Store<Tables>;
  /** Undefined on PostgreSQL: one person's old files must not flow into a team's database unasked. */
  readonly #folder: string | undefined;
  readonly #maxWaitMs: number | undefined;
  #ready: Promise<void> | undefined;
  #isReady = false;

  /** A folder that is passed wins over the environment's URL. */
  constructor(folder: string | undefined, url: string | undefined, maxWaitMs?: number) {
    const chosenUrl = url || (folder ? undefined : process.env.AGENT_COMM_DATABASE_URL);
    const location = chosenUrl ? { url: chosenUrl } : { file: join(dataFolder(folder), 'agent-comms.db') };
    this.#folder = chosenUrl ? undefined : dataFolder(folder);
    this.#maxWaitMs = maxWaitMs;
    this.#store = new Store({ app: 'agent_comms', location, migrations, patienceMs: maxWaitMs });
  }

  async read<Result>(job: Job<Result>): Promise<Result> {
    await this.#prepare();
    return this.#read(job);
  }

  async write<Result>(job: Job<Result>, wake = true): Promise<Result> {
    await this.#prepare();
    return this.#write(job, wake);
  }

  /** For a task of many transactions, between which other writers get their turn. */
  inSteps(): Step {
    return pausing((job) => this.write(job));
  }

  /** The report of the first import, if `folder` is the store's own and has not been read yet. */
  async importIfOwn(folder: string): Promise<ImportReport | undefined> {
    return resolve(folder) === this.#folder ? this.#importOwnFolder(this.#folder) : undefined;
  }

  onChange(listener: () => void): () => void {
    return this.#store.onChange(listener);
  }

  async close(): Promise<void> {
    await this.#ready?.catch(() => {});
    await this.#store.close();
  }

  #read<Result>(job: Job<Result>): Promise<Result> {
    return this.#store.read((db, now) => job({ db, now, dialect: this.#store.dialect }));
  }

  #write<Result>(job: Job<Result>, wake: boolean): Promise<Result> {
    return this.#store.write((db, now) => job({ db, now, dialect: this.#store.dialect }), { wake });
  }

  #prepare(): Promise<void> {
    this.#ready ??= this.#importOwnFolder(this.#folder).then(
      (report) => {
        this.#isReady = true;
        for (const problem of report?.problems ?? []) console.error(`agent-comms import: ${problem}`);
      },
      (error) => {
        this.#ready = undefined;
        throw error;
      },
    );
    return this.#isReady || this.#maxWaitMs === undefined ? this.#ready : within(this.#maxWaitMs, this.#ready);
  }

  async #importOwnFolder(folder: string | undefined): Promise<ImportReport | undefined> {
    if (!folder || !holdsOldFiles(folder) || (await this.#read(({ db }) => hasMark(db, OWN_FOLDER)))) return undefined;
    const { importFolder } = await import('../transfer/old-folder.ts');
    // One transaction: no process may use the store before it is done, and the lock ends with a process that dies.
    return this.#write(async (tx) => {
      if (await hasMark(tx.db, OWN_FOLDER)) return undefined;
      await addMark(tx.db, OWN_FOLDER);
      return importFolder((job) => job(tx), folder);
    }, true);
  }
}
