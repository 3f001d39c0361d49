import type { JobView } from '@troika-mcp/core/jobs';
import type { JournalStore } from '../journal/open-store.ts';
import { repositoryAt } from '../reports/operations.ts';
import { QueuedJob } from './queued-job.ts';
import { readJob } from './read-job.ts';

/** The jobs of the workspace's repository, or outside one of all: those not ended, and the newest `ended` others. */
export async function listJobs(store: JournalStore, workspace: string | undefined, ended: number): Promise<JobView[]> {
  const repository = await repositoryAt(workspace);
  return store.read(async (db, now) => {
    const open = db.selectFrom('queued_runs').select('job_id').where('state', 'in', ['queued', 'running']);
    const all = db.selectFrom('shared_jobs').select('id');
    const jobs = repository === undefined ? all : all.where('repository', '=', repository);
    const rows = await Promise.all([
      jobs.where('id', 'in', open).orderBy('created_at').execute(),
      jobs.where('id', 'not in', open).orderBy('created_at', 'desc').limit(ended).execute(),
    ]);
    const snapshots = await Promise.all(rows.flat().map(({ id }) => readJob(db, now, id)));
    return snapshots.flatMap((snapshot) => (snapshot ? new QueuedJob(store, snapshot) : []));
  });
}
