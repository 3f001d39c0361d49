import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from './tables.ts';

/** Runs one transaction of a task that is too long to hold the write lock throughout. */
export type Step = <Result>(job: Job<Result>) => Promise<Result>;

const LONGEST_PAUSE_MS = 100;

/** Leaves the lock free for a while after each step, since SQLite keeps no queue of those who wait for it. */
export function pausing(write: Step): Step {
  let resumeAt = 0;
  return async (job) => {
    const pause = resumeAt - performance.now();
    if (pause > 1) await sleep(pause);
    const start = performance.now();
    const result = await write(job);
    const end = performance.now();
    resumeAt = end + Math.min((end - start) / 2, LONGEST_PAUSE_MS);
    return result;
  };
}
