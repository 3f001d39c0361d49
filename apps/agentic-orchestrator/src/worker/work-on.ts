import { TroikaError } from '@troika-mcp/core/validation';
import { log } from '../logs/log.ts';
import { reportError } from '../logs/report-error.ts';
import type { CallContext } from '../operations/operation.ts';
import { runIssue } from '../operations/run-issues.ts';
import { type Outcome, stoppedBy } from '../operations/run-outcome.ts';
import type { Say } from '../progress/narration.ts';
import { RunQueue } from '../queue/run-queue.ts';
import type { Claim } from './claim.ts';
import { jobLog } from './job-log.ts';

export const WORKER_STOPPED = new TroikaError('WORKER_STOPPED', 'The worker was stopped. Another will go on.');

/** These say nothing of the issue: the run counts as one whose worker was lost, and is queued again. */
const LOSSES = ['LEASE_LOST', 'STORAGE_ERROR'];

/** Undefined if the run is to be handed to another worker. */
async function attempt({ request }: Claim, context: CallContext): Promise<Outcome | undefined> {
  const { signal } = context;
  try {
    return await runIssue(request, context);
  } catch (error) {
    if (signal.reason === WORKER_STOPPED) return undefined;
    const cause: unknown = signal.aborted ? signal.reason : error;
    if (cause instanceof TroikaError && LOSSES.includes(cause.code)) throw cause;
    if (!signal.aborted) await reportError(error, { issue: request.issue });
    return stoppedBy(cause);
  }
}

/** Runs a claimed issue and records how it ended. It never rejects. */
export async function workOn(claim: Claim, context: CallContext): Promise<void> {
  const { repository, run, lease } = claim;
  const tags = { job: run.job_id, issue: run.issue };
  const output = jobLog(lease, run.job_id);
  const say: Say = (line, isMilestone) => {
    output.say(line, isMilestone);
    context.say(line, isMilestone);
  };
  const signal = AbortSignal.any([context.signal, lease.signal]);
  log('info', 'run-taken', tags);
  try {
    const outcome = await attempt(claim, { ...context, signal, say, lease }).finally(output.flush);
    await lease.write(async (db, now) => {
      const queue = await RunQueue.of(db, now, repository);
      await (outcome ? queue.end(run, outcome) : queue.putBack(run, 'its worker was stopped'));
    });
  } catch (error) {
    log('warning', 'run-lost', { ...tags, message: stoppedBy(error).text });
  }
  // This wakes whoever waits. If it fails, the lease runs out.
  await lease.release().catch(() => {});
}
