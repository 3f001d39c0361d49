import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { isAlive, type Owner, thisProcess } from '@troika-mcp/core/jobs';
import { TroikaError } from '@troika-mcp/core/validation';
import type { Work } from '@troika-mcp/store';
import type { Kysely } from 'kysely';
import type { JournalStore } from './open-store.ts';
import type { Tables } from './tables.ts';

const TERM_MS = 60_000;
const RENEWALS_PER_TERM = 4;

type Process = Owner & { host: string };

function isInForce({ process, expires_at }: Tables['leases'], now: number): boolean {
  const holder: Process = JSON.parse(process);
  return expires_at > now && (holder.host !== hostname() || isAlive(holder));
}

export async function isHeld(db: Kysely<Tables>, name: string, now: number): Promise<boolean> {
  const held = await db.selectFrom('leases').selectAll().where('name', '=', name).executeTakeFirst();
  return held !== undefined && isInForce(held, now);
}

/** The sole right to work on something. Every write of its holder, anywhere, first passes `write` or `confirm`. */
export class Lease {
  readonly #store: JournalStore;
  readonly #name: string;
  readonly #termMs: number;
  readonly #holder = randomUUID();
  readonly #lost = new AbortController();
  #renewal: NodeJS.Timeout | undefined;

  private constructor(store: JournalStore, name: string, termMs: number) {
    this.#store = store;
    this.#name = name;
    this.#termMs = termMs;
  }

  /** Takes over at once from a dead process on this machine, and from any other when its term has run out. */
  static async take(store: JournalStore, name: string, termMs: number = TERM_MS): Promise<Lease> {
    const lease = new Lease(store, name, termMs);
    await store.write(async (db, now) => {
      const held = await db.selectFrom('leases').selectAll().where('name', '=', name).executeTakeFirst();
      if (held && held.holder !== lease.#holder && isInForce(held, now)) {
        const other: Process = JSON.parse(held.process);
        throw new TroikaError('BUSY', `Process ${other.pid} on ${other.host} is working on ${name}.`, {
          next: 'Wait for it, or cancel it.',
        });
      }
      const process: Process = { ...thisProcess(), host: hostname() };
      const row = { name, holder: lease.#holder, process: JSON.stringify(process), expires_at: now + termMs };
      await db
        .insertInto('leases')
        .values(row)
        .onConflict((clash) => clash.column('name').doUpdateSet(row))
        .execute();
    });
    // A renewal that fails is no loss yet: the next write finds out.
    lease.#renewal = setInterval(() => lease.confirm().catch(() => {}), termMs / RENEWALS_PER_TERM).unref();
    return lease;
  }

  /** Aborted once the lease is found to be lost. */
  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  /** Renews the lease and writes to the journal in one transaction, or throws `LEASE_LOST`. */
  write<Result>(work: Work<Tables, Result>): Promise<Result> {
    return this.#store.write(async (db, now) => {
      const { numUpdatedRows } = await db
        .updateTable('leases')
        .set({ expires_at: now + this.#termMs })
        .where('name', '=', this.#name)
        .where('holder', '=', this.#holder)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) {
        this.#lost.abort(new TroikaError('LEASE_LOST', `Another process has taken over ${this.#name}.`));
      }
      this.signal.throwIfAborted();
      return work(db, now);
    });
  }

  /** Comes before a write that is not to the journal. */
  confirm(): Promise<void> {
    return this.write(async () => {});
  }

  async release(): Promise<void> {
    clearInterval(this.#renewal);
    await this.#store.write((db) =>
      db.deleteFrom('leases').where('name', '=', this.#name).where('holder', '=', this.#holder).execute(),
    );
  }
}
