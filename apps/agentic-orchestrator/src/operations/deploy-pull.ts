import type { TroikaError } from '@troika-mcp/core/validation';
import type { Deployment } from '../agents/deployment/conclude.ts';
import { deploy } from '../agents/deployment/deployment-agent.ts';
import { DeploymentRecord } from '../deployment/deployment-record.ts';
import type { EnvironmentName } from '../deployment/environments.ts';
import { isUnsettled, lastHealthy, readHistory } from '../deployment/ledger.ts';
import { compareWithLive, requireNotBehind } from '../deployment/live.ts';
import { type Order, openOrder, requireStillAccepted, startRun } from '../deployment/order.ts';
import { deploymentResult, failureIn } from '../deployment/report.ts';
import type { Setback } from '../deployment/site.ts';
import { awaitLease, awaitTurn } from '../deployment/turn.ts';
import { environmentLease } from '../journal/lease.ts';
import type { JournalStore } from '../journal/open-store.ts';
import { reportError } from '../logs/report-error.ts';
import { pruneRuns } from '../run/retention.ts';
import type { Run } from '../run/run.ts';
import { findTarget, openSession } from '../run/session.ts';
import { requireKey } from '../settings/environment.ts';
import type { CallContext, Result } from './operation.ts';
import { observersOf, perform, sayingPauses } from './with-run.ts';

interface Turn {
  store: JournalStore;
  onWait(): void;
  onLost(error: TroikaError): void;
}

/** What can be answered without a turn, and so leaves nothing on GitHub: a refusal, or a commit that is live. */
async function alreadyLive({ site, commit }: Order): Promise<Deployment | undefined> {
  const history = await readHistory(site.session.github, site.name);
  if (history.some(isUnsettled) || !(await compareWithLive(site, commit, history))) return undefined;
  return { id: lastHealthy(history)?.id ?? 0, commit, wasLive: true };
}

/** A deployment that fails is a failed step and a stopped run, but to the caller it is a result like any other. */
async function carryOut(run: Run, order: Order, turn: Turn): Promise<Deployment> {
  const { site, commit, pull } = order;
  const escalate = (setback: Setback): Promise<void> => run.emit({ type: 'setback', setback });
  let deployment: Deployment | undefined;
  const work = async (): Promise<Deployment> => {
    const payload = { version: 1, run: run.record.id, pull: pull.number } as const;
    const record = await DeploymentRecord.create(site, commit, `Pull request #${pull.number}`, payload);
    record.keepAlive(turn.onLost);
    try {
      let hasWaited = false;
      const history = await awaitTurn(site, turn.store, record.id, () => {
        hasWaited = true;
        turn.onWait();
      });
      // Refused before the step, since a refusal is no failure of the agent.
      await requireStillAccepted(order);
      const isSettled = !history.some((entry) => entry.id < record.id && isUnsettled(entry));
      if (hasWaited && isSettled) await requireNotBehind(site, commit, history);
      return await run.step('deployment', site.name, async ({ log, recordMetric }) => {
        deployment = await deploy({ ...site, run: run.record.id, log, recordMetric, escalate }, record, history);
        const failure = failureIn(site, deployment);
        if (failure) throw failure;
        return deployment;
      });
    } finally {
      await record.leave();
    }
  };
  return perform(run, async () => [await work(), 'deployed']).catch(async (error: unknown) => {
    if (!deployment?.failure) throw error;
    await reportError(error, { pull: pull.number });
    return deployment;
  });
}

export async function deployPull(number: number, environment: EnvironmentName, context: CallContext): Promise<Result> {
  requireKey('GITHUB_TOKEN');
  const target = await findTarget(context.workspace);
  const store = await context.store();
  const takeover = new AbortController();
  const signal = AbortSignal.any([context.signal, takeover.signal]);
  let hasWaited = false;
  const onWait = (): void => {
    context.say(`#${number} waiting for another deployment to ${environment}`, !hasWaited);
    hasWaited = true;
  };

  const lease = await awaitLease(store, environmentLease(target.key, environment), signal, onWait);
  try {
    const session = await openSession({ target, lease, signal, onPause: sayingPauses(context, number) });
    const order = await openOrder(session, number, environment);
    const live = await alreadyLive(order);
    if (live) return deploymentResult(order, live);
    const run = await startRun(order, lease);
    run.observers.push(...observersOf(run, context));
    const onLost = (error: TroikaError): void => takeover.abort(error);
    const deployment = await carryOut(run, order, { store, onWait, onLost });
    if (!deployment.failure) await pruneRuns(run, store);
    return deploymentResult(order, deployment);
  } finally {
    await lease.release();
  }
}
