import { randomUUID } from 'node:crypto';
import { CompiledQuery, type Kysely } from 'kysely';
import type PgBoss from 'pg-boss';

/** The transaction and the schema are the store's, so pg-boss must not open its own. */
const OWN_FRAME = /^\s*(BEGIN|COMMIT|CREATE SCHEMA IF NOT EXISTS \w+)\s*;/gm;

const loadBoss = async (): Promise<typeof PgBoss> => (await import('pg-boss')).default;

export interface Ticket<Data> {
  id: string;
  data: Data;
}

/** For a migration on PostgreSQL: adds pg-boss's tables to the app's schema. */
export async function installWorkQueues(db: Kysely<unknown>, app: string): Promise<void> {
  await db.executeQuery(CompiledQuery.raw((await loadBoss()).getConstructionPlans(app).replace(OWN_FRAME, '')));
}

/**
 * A pg-boss queue inside one `write` of a PostgreSQL store, so that a ticket and the app's own rows change together.
 * pg-boss gets no connection and no timer: a ticket that is taken stays so until the app puts it back or removes it.
 */
export class WorkQueue<Data extends object> {
  readonly #boss: PgBoss;
  readonly #name: string;
  #failure: unknown;

  static async open<Data extends object, Schema>(
    db: Kysely<Schema>,
    app: string,
    name: string,
  ): Promise<WorkQueue<Data>> {
    return new WorkQueue(await loadBoss(), db as Kysely<unknown>, app, name);
  }

  private constructor(Boss: typeof PgBoss, db: Kysely<unknown>, app: string, name: string) {
    const executeSql = (text: string, values: unknown[]): Promise<{ rows: unknown[] }> =>
      db.executeQuery(CompiledQuery.raw(text, values)).catch((error: unknown) => {
        this.#failure = error;
        throw error;
      });
    this.#boss = new Boss({ db: { executeSql }, schema: app });
    this.#name = name;
  }

  /** The highest priority is taken first, and of equals the one added first. Gives the tickets in the same order. */
  async add(entries: readonly { data: Data; priority: number }[]): Promise<Ticket<Data>[]> {
    // What one transaction adds has one time, and pg-boss then goes by id.
    const idAt = (index: number): string => index.toString(16).padStart(8, '0') + randomUUID().slice(8);
    const tickets = entries.map((entry, index) => ({ ...entry, id: idAt(index), name: this.#name }));
    await this.#boss.createQueue(this.#name);
    await this.#boss.insert(tickets);
    return tickets.map(({ id, data }) => ({ id, data }));
  }

  async take(): Promise<Ticket<Data> | undefined> {
    // Its clock is the start of this transaction, which may have waited for the one that added the ticket.
    const [job] = await this.#boss.fetch<Data>(this.#name, { ignoreStartAfter: true });
    // It reports a failed query as an empty queue.
    if (this.#failure) throw this.#failure;
    return job && { id: job.id, data: job.data };
  }

  /** The ticket keeps its place. */
  async putBack(id: string): Promise<void> {
    await this.#boss.cancel(this.#name, id);
    await this.#boss.resume(this.#name, id);
  }

  async remove(id: string): Promise<void> {
    await this.#boss.deleteJob(this.#name, id);
  }
}
