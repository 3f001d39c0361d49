import { randomUUID } from 'node:crypto';
import { TroikaError } from '@troika-mcp/core/validation';
import type { Work } from '@troika-mcp/store';
import type { Kysely } from 'kysely';
import { type Holder, isInForce, thisHolder } from './holder.ts';
import type { JournalStore } from './open-store.ts';
import type { Tables } from './tables.ts';

const TERM_MS = 60_000;
const RENEWALS_PER_TERM = 4;

export const issueLease = (repository: string, issue: number): string => `${repository}#${issue}`;
export const environmentLease = (repository: string, environment: string): string => `${repository} ${environment}`;

export function findLease(db: Kysely<Tables>, name: string): Promise<Tables['leases'] | undefined> {
  return db.selectFrom('leases').selectAll().where('name', '=', name).executeTakeFirst();
}

export async function isHeld(db: Kysely<Tables>, name: string, now: number): Promise<boolean> {
  const held = await findLease(db, name);
  return held !== undefined && isInForce(held, now);
}

/** From here on, each write of that holder is refused. */
export async function revoke(db: Kysely<Tables>, holder: string | null): Promise<void> {
  await db.deleteFrom('leases').where('holder', '=', holder).execute();
}

/** The sole right to work on something. Every write of its holder, anywhere, first passes `write` or `confirm`. */
export class Lease {
  readonly holder: string = randomUUID();
  readonly store: JournalStore;
  readonly #name: string;
  readonly #termMs: number;
  readonly #lost = new AbortController();
  #renewal: NodeJS.Timeout | undefined;

  constructor(store: JournalStore, name: string, termMs: number = TERM_MS) {
    this.store = store;
    this.#name = name;
    this.#termMs = termMs;
  }

  static async take(store: JournalStore, name: string, termMs?: number): Promise<Lease> {
    const lease = new Lease(store, name, termMs);
    await store.write((db, now) => lease.acquire(db, now), { wake: false });
    return lease.keep();
  }

  /**
   * The first half of `take`, for a transaction that does more. It takes over at once from a dead process on this
   * machine, and from any other when its term has run out.
   */
  async acquire(db: Kysely<Tables>, now: number): Promise<void> {
    const held = await findLease(db, this.#name);
    if (held && held.holder !== this.holder && isInForce(held, now)) {
      const other: Holder = JSON.parse(held.process);
      throw new TroikaError('BUSY', `Process ${other.pid} on ${other.host} is working on ${this.#name}.`, {
        next: 'Wait for it, or cancel it.',
      });
    }
    const process = JSON.stringify(thisHolder());
    const row = { name: this.#name, holder: this.holder, process, expires_at: now + this.#termMs };
    await db
      .insertInto('leases')
      .values(row)
      .onConflict((clash) => clash.column('name').doUpdateSet(row))
      .execute();
  }

  /** The second half, once that transaction is committed. */
  keep(): this {
    // A renewal that fails is no loss yet: the next write finds out.
    this.#renewal = setInterval(() => this.confirm().catch(() => {}), this.#termMs / RENEWALS_PER_TERM).unref();
    return this;
  }

  /** Aborted once the lease is found to be lost. */
  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  /** Renews the lease and writes to the journal in one transaction, or throws `LEASE_LOST`. */
  write<Result>(work: Work<Tables, Result>, { wake = false }: { wake?: boolean } = {}): Promise<Result> {
    const fenced: Work<Tables, Result> = async (db, now) => {
      const { numUpdatedRows } = await db
        .updateTable('leases')
        .set({ expires_at: now + this.#termMs })
        .where('name', '=', this.#name)
        .where('holder', '=', this.holder)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) {
        this.#lost.abort(new TroikaError('LEASE_LOST', `Another process has taken over ${this.#name}.`));
      }
      this.signal.throwIfAborted();
      return work(db, now);
    };
    return this.store.write(fenced, { wake });
  }

  /** Comes before a write that is not to the journal. */
  confirm(): Promise<void> {
    return this.write(async () => {});
  }

  async release(): Promise<void> {
    clearInterval(this.#renewal);
    await this.store.write((db) => revoke(db, this.holder));
  }
}
