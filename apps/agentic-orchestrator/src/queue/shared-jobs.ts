import type { SharedJobs } from '@troika-mcp/core/jobs';
import type { CallContext } from '../operations/operation.ts';

/** What lets the job tools see the queue. It loads nothing until one of them is called. */
export function sharedJobs({ workspace, store }: Pick<CallContext, 'workspace' | 'store'>): SharedJobs {
  return {
    find: async (id) => (await import('./queued-job.ts')).QueuedJob.find(await store(), id),
    list: async (ended) => (await import('./list-jobs.ts')).listJobs(await store(), workspace, ended),
  };
}
