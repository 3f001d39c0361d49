import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Kysely } from 'kysely';
import { holderLives, isInForce } from '../journal/holder.ts';
import { findLease, Lease } from '../journal/lease.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { Tables } from '../journal/tables.ts';
import { repositoryFolder } from '../settings/environment.ts';

/** A worker's place on its machine. Its lease tells the others that the worker is there. */
export interface Seat {
  name: string;
  /** For its clone, its dependency cache and its runs. */
  folder: string;
  lease: Lease;
}

const prefixFor = (repository: string): string => `${repository} worker `;

/** The lowest number that is free, so that a worker which is started again finds its clone. */
export async function takeSeat(store: JournalStore, repository: string, termMs: number): Promise<Seat> {
  const seat = await store.write(async (db, now) => {
    for (let number = 1; ; number++) {
      const name = `${hostname()}-${number}`;
      const held = await findLease(db, prefixFor(repository) + name);
      // A paused worker keeps its folder beyond its term: it may write there when it wakes.
      if (held && (holderLives(held) ?? isInForce(held, now))) continue;
      const lease = new Lease(store, prefixFor(repository) + name, termMs);
      await lease.acquire(db, now);
      return { name, folder: join(repositoryFolder(repository), 'workers', name), lease };
    }
  });
  seat.lease.keep();
  return seat;
}

export async function countWorkers(db: Kysely<Tables>, now: number, repository: string): Promise<number> {
  const seats = await db.selectFrom('leases').selectAll().where('name', '^@', prefixFor(repository)).execute();
  return seats.filter((seat) => isInForce(seat, now)).length;
}
