import type { JournalStore } from '../journal/open-store.ts';
import { stoppedBy } from '../operations/run-outcome.ts';
import { cancellation, RunQueue, runsOf } from './run-queue.ts';

/** Ends the job's queued runs. Those under way are ended by their workers, which watch for this. */
export function cancelJob(store: JournalStore, id: string, repository: string, verdict: string): Promise<void> {
  // PostgreSQL stores no NUL in text.
  const cancelled = verdict.replaceAll('\0', '');
  return store.write(async (db, now) => {
    const open = (await runsOf(db, repository, 'queued', 'running')).filter((run) => run.job_id === id);
    if (open.length === 0 || open[0]?.cancelled) return;
    await db.updateTable('shared_jobs').set({ cancelled }).where('id', '=', id).execute();
    const queue = await RunQueue.of(db, now, repository);
    for (const run of open) if (run.state === 'queued') await queue.end(run, stoppedBy(cancellation(cancelled)));
  });
}
