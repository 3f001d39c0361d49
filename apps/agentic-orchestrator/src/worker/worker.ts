import { TroikaError } from '@troika-mcp/core/validation';
import { log } from '../logs/log.ts';
import { doctor } from '../operations/doctor.ts';
import type { CallContext } from '../operations/operation.ts';
import { recoverOrphans } from '../queue/recover.ts';
import { cancellation, runsOf } from '../queue/run-queue.ts';
import { watch } from '../queue/watch.ts';
import { findTarget } from '../run/session.ts';
import { databaseUrl } from '../settings/environment.ts';
import { type Claimant, claimNext } from './claim.ts';
import { takeSeat } from './seat.ts';
import { WORKER_STOPPED, workOn } from './work-on.ts';

export interface WorkerOptions {
  concurrency: number;
  leaseSeconds: number;
}

/** Takes runs until the context's signal aborts, and then hands back those under way. */
async function takeRuns(claimant: Claimant, concurrency: number, context: CallContext): Promise<void> {
  const { store, repository } = claimant;
  const underWay = new Map<string | null, { stop: AbortController; done: Promise<unknown> }>();

  async function look(): Promise<undefined> {
    await recoverOrphans(store, repository);
    const open = await store.read((db) => runsOf(db, repository, 'queued', 'running'));
    for (const { holder, cancelled } of open) if (cancelled) underWay.get(holder)?.stop.abort(cancellation(cancelled));
    if (!open.some(({ state }) => state === 'queued')) return;
    while (underWay.size < concurrency && !context.signal.aborted) {
      const claim = await claimNext(claimant);
      if (!claim) return;
      const { holder } = claim.lease;
      const stop = new AbortController();
      const done = workOn(claim, { ...context, signal: stop.signal }).then(() => underWay.delete(holder));
      underWay.set(holder, { stop, done });
    }
  }

  try {
    await watch(store, context.signal, look, ({ message }) => log('warning', 'database-away', { message }));
  } catch (error) {
    if (!context.signal.aborted) throw error;
  } finally {
    for (const { stop } of underWay.values()) stop.abort(WORKER_STOPPED);
    await Promise.all([...underWay.values()].map(({ done }) => done));
  }
}

/** A worker with a wrong key would empty the queue by failing every run. This also fills its clone. */
async function requireFitness(context: CallContext): Promise<void> {
  const { ok, text } = await doctor(context);
  if (ok) return;
  const failures = text.replace(/^(?:ok|warning) .*\n?/gm, '').trimEnd();
  throw new TroikaError('NOT_READY', `This machine cannot do a run, says "doctor":\n${failures}`);
}

export async function runWorker({ concurrency, leaseSeconds }: WorkerOptions, caller: CallContext): Promise<void> {
  if (!databaseUrl()) {
    throw new TroikaError(
      'NO_DATABASE',
      'A worker takes its runs from PostgreSQL, and AGENTIC_DATABASE_URL is not set.',
      {
        next: 'Set it to postgres://USER:PASSWORD@HOST/DATABASE. On one machine, "run" needs no worker.',
      },
    );
  }
  const [store, { key: repository }] = await Promise.all([caller.store(), findTarget(caller.workspace)]);
  const termMs = leaseSeconds * 1000;
  const { name, folder, lease } = await takeSeat(store, repository, termMs);
  const context = { ...caller, folder, signal: AbortSignal.any([caller.signal, lease.signal]) };
  try {
    await requireFitness(context);
    log('info', 'worker-ready', { worker: name, repository, concurrency, folder });
    context.say(`${name} takes the runs of ${repository}, ${concurrency} at once.`, true);
    await takeRuns({ store, repository, name, termMs }, concurrency, context);
    lease.signal.throwIfAborted();
  } finally {
    await lease.release();
  }
}
