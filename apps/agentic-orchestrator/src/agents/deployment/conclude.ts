import type { DeploymentRecord } from '../../deployment/deployment-record.ts';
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

export async function fail(record: DeploymentRecord, problem: Problem, rollback: Rollback): Promise<Deployment> {
  // If GitHub misses this, the next holder finds the record abandoned. The caller must hear of the failure now.
  await record.close('failure', `${problem.reason} ${rollback.summary}`).catch(() => {});
  return { id: record.id, commit: record.commit, failure: { problem, rollback } };
}

/** Closes a deployment, after a rollback if it has a problem. */
export async function conclude(site: Worksite, undoing: Undoing, problem: Problem | undefined): Promise<Deployment> {
  if (!problem) return succeed(undoing.record);
  site.log('error', problem.reason);
  return fail(undoing.record, problem, await rollBack(site, undoing));
}
