import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Store } from '@troika-mcp/store';
import type { ImportReport } from '../library/room-types.ts';
import { migrations } from './migrations.ts';
import type { Tables, Tx } from './tables.ts';

export type Job<Result> = (tx: Tx) => Promise<Result>;

/** The name under which the store remembers having read the old files in its own folder. */
const OWN_FOLDER = 'own folder';

function dataFolder(given: string | undefined): string {
  const folder = given || process.env.AGENT_COMM_DATA_DIR || '~/.agent-communication-mcp';
  // A client's JSON config passes through no shell.
  return resolve(folder.replace(/^~(?=$|[\\/])/, () => homedir()));
}

const hasReadOwnFolder = async ({ db }: Tx): Promise<boolean> =>
  Boolean(await db.selectFrom('imports').selectAll().where('source', '=', OWN_FOLDER).executeTakeFirst());

/** The app's store. Files that agent-communication-mcp left in its folder are imported before the first use. */
export class Database {
  readonly #store: Store<Tables>;
  /** Undefined on PostgreSQL: one person's old files must not flow into a team's database unasked. */
  readonly #folder: string | undefined;
  #ready: Promise<void> | undefined;

  /** A folder that is passed wins over the environment's URL. */
  constructor(folder: string | undefined, url: string | undefined) {
    const chosenUrl = url || (folder ? undefined : process.env.AGENT_COMM_DATABASE_URL);
    const location = chosenUrl ? { url: chosenUrl } : { file: join(dataFolder(folder), 'agent-comms.db') };
    this.#folder = chosenUrl ? undefined : dataFolder(folder);
    this.#store = new Store({ app: 'agent_comms', location, migrations });
  }

  async read<Result>(job: Job<Result>): Promise<Result> {
    await this.#prepare();
    return this.#read(job);
  }

  async write<Result>(job: Job<Result>, wake = true): Promise<Result> {
    await this.#prepare();
    return this.#write(job, wake);
  }

  async importFolder(folder: string): Promise<ImportReport> {
    const ownImport = resolve(folder) === this.#folder ? await this.#importOwnFolder(this.#folder) : undefined;
    const { importFolder } = await import('../transfer/old-folder.ts');
    return ownImport ?? this.write((tx) => importFolder(tx, folder));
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
        for (const problem of report?.problems ?? []) console.error(`agent-comms import: ${problem}`);
      },
      (error) => {
        this.#ready = undefined;
        throw error;
      },
    );
    return this.#ready;
  }

  async #importOwnFolder(folder: string | undefined): Promise<ImportReport | undefined> {
    if (!folder || !['rooms.json', 'rooms'].some((name) => existsSync(join(folder, name)))) return undefined;
    if (await this.#read(hasReadOwnFolder)) return undefined;
    const { importFolder } = await import('../transfer/old-folder.ts');
    return this.#write(async (tx) => {
      if (await hasReadOwnFolder(tx)) return undefined;
      await tx.db.insertInto('imports').values({ source: OWN_FOLDER }).execute();
      return importFolder(tx, folder);
    }, true);
  }
}
