import type { JobView } from './record.ts';

/** A job that any process may cancel, wherever its work is done. */
export interface SharedJob extends JobView {
  readonly isShared: true;
  /** Resolves once the job has ended, or has had a fair time to. */
  cancel(verdict: string): Promise<void>;
}

/**
 * Jobs that outlive the process which started them, kept where other machines see them. That process follows one
 * with a job of its own, of the same id and marked `isShared`, so that the result reaches its client like any other.
 */
export interface SharedJobs {
  find(id: string): Promise<SharedJob | undefined>;
  /** All that have not ended, and the newest `ended` of the rest. Their records need no report. */
  list(ended: number): Promise<JobView[]>;
}

export const canBeCancelledHere = (job: JobView): job is SharedJob => 'cancel' in job;
