import { randomUUID } from 'node:crypto';
import { NameTakenError } from '../library/errors.ts';
import type { Database } from '../storage/database.ts';
import type { Job, Tx } from '../storage/tables.ts';
import { addAgent, findAgent, HEARTBEAT_MS, isOnline } from './agents.ts';

/** One process's hold on its agents' names, kept up by a heartbeat. Acting under a name takes it. */
export class Session {
  readonly #id = randomUUID();
  readonly #database: Database;
  readonly #names = new Map<string, 'held' | 'lost' | 'replaced'>();
  #heartbeat: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(database: Database) {
    this.#database = database;
  }

  /** A lost name stays among them until another is taken up, so that no call passes to another agent unasked. */
  get names(): string[] {
    return [...this.#names].filter(([, state]) => state !== 'replaced').map(([name]) => name);
  }

  holds(agent: string): boolean {
    return this.#names.get(agent) === 'held';
  }

  /** Writes as `agent`. */
  act<Result>(agent: string, job: Job<Result>): Promise<Result> {
    return this.#writeAs(agent, async (tx) => {
      await this.#take(tx, agent, false);
      return job(tx);
    });
  }

  /** Like `act`, but it also takes back a name that was lost. `job` learns whether a live process had it. */
  enter<Result>(agent: string, job: (tx: Tx, displaced: boolean) => Promise<Result>): Promise<Result> {
    return this.#writeAs(agent, async (tx) => job(tx, await this.#take(tx, agent, true)));
  }

  /** Throws unless the name is still this process's. */
  async verify({ db }: Tx, agent: string): Promise<void> {
    if ((await findAgent(db, agent))?.session !== this.#id) this.#lose(agent);
  }

  /** Runs `job` on a viewer's behalf. That takes no name, but it does bring the news that the name is gone. */
  asViewer<Result>(viewer: string | undefined, job: Job<Result>): Job<Result> {
    return async (tx) => {
      if (viewer !== undefined && this.holds(viewer)) await this.verify(tx, viewer);
      return job(tx);
    };
  }

  /** Whether the name is this process's, or could be without displacing a live one. */
  async mayUse({ db, now }: Tx, agent: string): Promise<boolean> {
    const row = await findAgent(db, agent);
    return !row || row.session === this.#id || !isOnline(row, now);
  }

  async setWaiting({ db }: Tx, agent: string, waiting: string | null): Promise<void> {
    await db.updateTable('agents').set({ waiting }).where('name', '=', agent).where('session', '=', this.#id).execute();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#heartbeat);
    if (this.#names.size > 0) await this.#touch({ session: null, waiting: null }, true);
  }

  async #writeAs<Result>(agent: string, job: Job<Result>): Promise<Result> {
    const result = await this.#database.write(job);
    if (!this.#names.has(agent)) {
      for (const [name, state] of this.#names) if (state === 'lost') this.#names.set(name, 'replaced');
    }
    this.#names.set(agent, 'held');
    if (!this.#heartbeat) this.#scheduleHeartbeat();
    return result;
  }

  async #take(tx: Tx, agent: string, entering: boolean): Promise<boolean> {
    const { db, now } = tx;
    const row = await findAgent(db, agent);
    const ours = row?.session === this.#id;
    const online = row !== undefined && isOnline(row, now);
    if (ours && online) return false;
    // The earlier holder is told once in any case, and then refused for as long as the later one lives.
    if (!ours && !entering && (this.holds(agent) || (online && this.#names.has(agent)))) this.#lose(agent);
    if (!row) await addAgent(tx, agent);
    const hold = { session: this.#id, seen_at: now, waiting: ours ? row.waiting : null };
    await db.updateTable('agents').set(hold).where('name', '=', agent).execute();
    return online;
  }

  #lose(agent: string): never {
    if (this.holds(agent)) this.#names.set(agent, 'lost');
    throw new NameTakenError(agent);
  }

  #scheduleHeartbeat(): void {
    if (this.#closed) return;
    const beat = (): void => void this.#touch({}, false).then(() => this.#scheduleHeartbeat());
    this.#heartbeat = setTimeout(beat, HEARTBEAT_MS).unref();
  }

  /** If this fails the lease runs out, which is the truth about a process that cannot reach the store. */
  async #touch(changes: { session?: null; waiting?: null }, wake: boolean): Promise<void> {
    const update: Job<unknown> = ({ db, now }) =>
      db
        .updateTable('agents')
        .set({ ...changes, seen_at: now })
        .where('session', '=', this.#id)
        .execute();
    await this.#database.write(update, wake).catch(() => {});
  }
}
