import type { Kysely } from 'kysely';
import { isHeld, issueLease, Lease } from '../journal/lease.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { Tables } from '../journal/tables.ts';
import { type QueuedRun, RunQueue } from '../queue/run-queue.ts';
import type { RunRequest } from '../run/choose-run.ts';

/** A queued run that is now this worker's, for as long as it holds the issue's lease. */
export interface Claim {
  repository: string;
  run: QueuedRun;
  request: RunRequest;
  lease: Lease;
}

export interface Claimant {
  store: JournalStore;
  repository: string;
  name: string;
  termMs: number;
}

/** A restart that an earlier worker has made is not made again. */
async function requestOf(db: Kysely<Tables>, repository: string, run: QueuedRun): Promise<RunRequest> {
  const request: RunRequest = JSON.parse(run.request);
  if (!request.restart || run.started_at === null) return request;
  const begun = await db
    .selectFrom('runs')
    .select('id')
    .where(({ and }) => and({ repository, issue: run.issue }))
    .where('started_at', '>=', run.started_at)
    .executeTakeFirst();
  return { ...request, restart: !begun };
}

/** Takes the first ticket and its issue's lease together. An issue that another process is at keeps its place. */
export async function claimNext({ store, repository, name, termMs }: Claimant): Promise<Claim | undefined> {
  const claimIn = async (db: Kysely<Tables>, now: number): Promise<Claim | undefined> => {
    const queue = await RunQueue.of(db, now, repository);
    const passedOver: string[] = [];
    let ticket = await queue.tickets.take();
    while (ticket && (await isHeld(db, issueLease(repository, ticket.data.issue), now))) {
      passedOver.push(ticket.id);
      ticket = await queue.tickets.take();
    }
    for (const id of passedOver) await queue.tickets.putBack(id);
    if (!ticket) return undefined;

    const { data: key } = ticket;
    const run = await db
      .selectFrom('queued_runs')
      .selectAll()
      .where(({ and }) => and(key))
      .executeTakeFirstOrThrow();
    const lease = new Lease(store, issueLease(repository, run.issue), termMs);
    await lease.acquire(db, now);
    await queue.start(run, lease.holder, name);
    return { repository, run: { ...run, holder: lease.holder }, request: await requestOf(db, repository, run), lease };
  };
  // Waking the other workers for a claim that found nothing would have them wake this one, for ever.
  const claim = await store.write(claimIn, { wake: false });
  claim?.lease.keep();
  return claim;
}
