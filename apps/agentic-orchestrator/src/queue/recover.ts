import { TroikaError } from '@troika-mcp/core/validation';
import type { Kysely } from 'kysely';
import { isInForce } from '../journal/holder.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { Tables } from '../journal/tables.ts';
import { stoppedBy } from '../operations/run-outcome.ts';
import { type QueuedRun, RunQueue, runsOf } from './run-queue.ts';

/** A run that kills its worker, say by filling its memory, must not go through all of them. */
const MAX_LOSSES = 4;

/** Leases run for seconds, so looking more often finds nothing new. */
const SEARCH_EVERY_MS = 1500;
const lastSearches = new Map<string, number>();

async function orphansOf(db: Kysely<Tables>, now: number, repository: string): Promise<QueuedRun[]> {
  const [running, leases] = await Promise.all([
    runsOf(db, repository, 'running'),
    db.selectFrom('leases').selectAll().execute(),
  ]);
  const holders = new Set(leases.filter((lease) => isInForce(lease, now)).map(({ holder }) => holder));
  return running.filter(({ holder }) => !holders.has(holder ?? ''));
}

/** Queues again each run whose worker has lost its lease. Workers do this, and so does anyone who waits for a job. */
export async function recoverOrphans(store: JournalStore, repository: string): Promise<void> {
  if (performance.now() - (lastSearches.get(repository) ?? -Infinity) < SEARCH_EVERY_MS) return;
  lastSearches.set(repository, performance.now());
  if ((await store.read((db, now) => orphansOf(db, now, repository))).length === 0) return;
  await store.write(async (db, now) => {
    const queue = await RunQueue.of(db, now, repository);
    for (const run of await orphansOf(db, now, repository)) {
      const losses = run.losses + 1;
      const failure = new TroikaError(
        'WORKERS_LOST',
        `${losses} workers were lost while they ran issue #${run.issue}.`,
        {
          next: 'Look at their logs and memory. Running again goes on from the work that is kept.',
        },
      );
      if (losses < MAX_LOSSES) await queue.putBack({ ...run, losses }, 'its worker was lost');
      else await queue.end(run, stoppedBy(failure));
    }
  });
}
