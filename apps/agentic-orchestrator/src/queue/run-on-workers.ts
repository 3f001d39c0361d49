import assert from 'node:assert';
import { newJobId } from '@troika-mcp/core/jobs';
import { TroikaError } from '@troika-mcp/core/validation';
import { StorageError } from '@troika-mcp/store';
import type { CallContext, Result } from '../operations/operation.ts';
import type { RunRequest } from '../run/choose-run.ts';
import { findTarget } from '../run/session.ts';
import { rank } from './priority.ts';
import { QueuedJob } from './queued-job.ts';
import { submit } from './submit.ts';

/** Passes the job's output on until it ends. */
function follow(job: QueuedJob, { signal, say }: CallContext): Promise<Result> {
  let told = 0;
  let lastTrouble: string | undefined;
  const tellOnce = (trouble: string | undefined): void => {
    if (trouble && trouble !== lastTrouble) say(`Waiting: ${trouble}`, true);
    lastTrouble = trouble;
  };
  const look = (): Result | undefined => {
    for (const { text, is_milestone } of job.lines.slice(told)) say(text, is_milestone === 1);
    told = job.lines.length;
    const { result, obstacle, record } = job.snapshot;
    tellOnce(obstacle);
    return result && { ...result, verdict: record.verdict ?? result.verdict };
  };
  return job.until(signal, look, ({ message }) => tellOnce(message));
}

/** Queues the issues and waits for them. They are cancelled with this call's job, and outlive its process. */
export async function runOnWorkers(requests: readonly RunRequest[], context: CallContext): Promise<Result> {
  const { signal, job: own } = context;
  const id = own?.id ?? newJobId();
  const [store, target] = await Promise.all([context.store(), findTarget(context.workspace)]);
  const issues = await rank(requests, target, signal);
  signal.throwIfAborted();
  // After a connection that broke while saving, only a second try tells whether the job exists.
  await submit(store, id, target.key, issues).catch((error: unknown) => {
    if (!(error instanceof StorageError)) throw error;
    return submit(store, id, target.key, issues);
  });
  const job = await QueuedJob.find(store, id);
  assert(job);
  try {
    return await follow(job, context);
  } catch (error) {
    if (!signal.aborted) throw error;
    const verdict = own?.cancelledAs();
    if (verdict) {
      await job.cancel(verdict);
      throw error;
    }
    throw new TroikaError('DETACHED', `The workers go on with ${id}.`, {
      next: `"agentic-orchestrator call agentic_await --id ${id}" waits for it, and agentic_cancel ends it.`,
    });
  }
}
