import type { DeploymentRecord } from '../../deployment/deployment-record.ts';
import { type Entry, NOT_UNDONE } from '../../deployment/ledger.ts';
import { failureSummary, isRestored } from '../../deployment/report.ts';
import type { Problem, Worksite } from '../../deployment/site.ts';
import { type Rollback, rollBack, type Undoing } from './roll-back.ts';

/** How a deployment ended. */
export interface Deployment {
  /** GitHub's number for it. */
  id: number;
  commit: string;
  wasLive?: boolean;
  failure?: { problem: Problem; rollback: Rollback };
}

export async function succeed(record: DeploymentRecord, description = 'Healthy'): Promise<Deployment> {
  await record.close('success', description);
  return { id: record.id, commit: record.commit };
}

/** Escalates while the record is open, so that a process which dies in between leaves it to be settled again. */
export async function fail(
  site: Worksite,
  record: DeploymentRecord,
  problem: Problem,
  rollback: Rollback,
): Promise<Deployment> {
  const { id, commit, pull } = record;
  const account = `${problem.reason} ${rollback.summary}`;
  await site.escalate({ id, pull, summary: failureSummary(site, record, account), isRestored: isRestored(rollback) });
  // If GitHub misses this, the next holder finds the record abandoned. The caller must hear of the failure now.
  await record.close('failure', (isRestored(rollback) ? '' : NOT_UNDONE) + account).catch(() => {});
  return { id, commit, failure: { problem, rollback } };
}

/** GitHub may have taken a failure's status and refused its comment. One that has its comment is left alone. */
export async function escalateEarlier(site: Worksite, history: readonly Entry[]): Promise<void> {
  for (const entry of history) {
    const { id, pull, failure, rollbackOf } = entry;
    if (failure === undefined || rollbackOf) continue;
    const summary = failureSummary(site, entry, failure.replace(NOT_UNDONE, ''));
    await site.escalate({ id, pull, summary, isRestored: !failure.startsWith(NOT_UNDONE), isEarlier: true });
  }
}

/** Closes a deployment, after a rollback if it has a problem. */
export async function conclude(site: Worksite, undoing: Undoing, problem: Problem | undefined): Promise<Deployment> {
  if (!problem) return succeed(undoing.record);
  site.log('error', problem.reason);
  return fail(site, undoing.record, problem, await rollBack(site, undoing));
}
