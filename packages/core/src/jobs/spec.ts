/** What a job's work can see and do while it runs. */
export interface JobContext {
  readonly id: string;
  /** Whether it had to wait for a place, so that the world may have changed since it was asked for. */
  readonly wasQueued: boolean;
  /** Aborted on cancellation, time-out and shutdown. The work must then end promptly. */
  readonly signal: AbortSignal;
  /** The job's verdict if it has been cancelled, which a time-out or a shutdown is not. */
  cancelledAs(): string | undefined;
  /** Appends to the job's log, which `output` reads and `await` searches. */
  write(output: Buffer | string): void;
  /** Says what the job is doing now, in `status` and to a caller that is waiting. */
  progress(message: string): void;
}

export interface Outcome {
  ok: boolean;
  /** A few words for the result's first line, such as `exit 0`. */
  verdict: string;
  /** The status for `call` on the command line, where it is more than success or failure. */
  exitCode?: number | undefined;
  /** The result itself. Without one, the result is a digest of the log. */
  report?: string | undefined;
  /** A remark that follows the result. */
  note?: string | undefined;
}

export interface JobSpec {
  tool: string;
  /** What tells this job from others of its tool, such as the command line. */
  detail: string;
  /** The folder that it works in, searched for locks when it seems stuck. */
  cwd: string;
  /** Counted from the start of the work, not from the queue. 0 means none. */
  timeoutSeconds: number;
  /** Whether it only follows one of the `SharedJobs`. It then takes no place among those that run at once. */
  isShared?: boolean;
  /** Whether it may run until it is cancelled, as a dev server does. `await` then waits for it only if asked to. */
  isOpenEnded?: boolean;
  /** A rejection fails the job, with the error as its result. */
  work(job: JobContext): Promise<Outcome>;
}
