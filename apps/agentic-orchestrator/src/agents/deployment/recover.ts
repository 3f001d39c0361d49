import { DeploymentRecord } from '../../deployment/deployment-record.ts';
import type { Method } from '../../deployment/environments.ts';
import { type Entry, lastHealthy, NOT_STARTED } from '../../deployment/ledger.ts';
import { awaitStrayRuns, awaitWorkflow } from '../../deployment/run-workflow.ts';
import { short, type Worksite } from '../../deployment/site.ts';
import { conclude, type Deployment, fail } from './conclude.ts';
import { isServing, stillServing } from './roll-back.ts';
import { verify } from './roll-out.ts';

const CUT_OFF = { reason: 'It was cut off before it was in place.' };
const UNKNOWN_VERSION = { state: 'not_needed', summary: 'One version or the other is healthy.' } as const;
const WAS_UNDOING = { reason: 'It had failed, and its process ended during the rollback.' };

/** Whether its command or workflow ran to a good end. A workflow outlives the process that dispatched it. */
async function hasArrived(site: Worksite, entry: Entry, method: Method | false): Promise<boolean> {
  if (entry.phase === 'checking') return true;
  if (entry.workflowRun) return (await awaitWorkflow(site, entry.workflowRun)) === undefined;
  if (typeof method === 'object') await awaitStrayRuns(site, method, entry.createdAt);
  return false;
}

/** The record of a rollback that need not be run again. A command such as `rollout undo` must not be. */
async function arrivedRollback(site: Worksite, entry: Entry | undefined): Promise<DeploymentRecord | undefined> {
  if (!entry || entry.state === 'failed') return undefined;
  const record = new DeploymentRecord(site, entry);
  if (await hasArrived(site, entry, site.settings.rollback ?? site.settings.deploy)) return record;
  await record.close('error', CUT_OFF.reason);
  return undefined;
}

/**
 * Settles a deployment whose process is gone, by what is live now. Gives its ending if it had got far enough
 * to have one. `wanted` is the commit that comes next.
 */
export async function recover(
  site: Worksite,
  entry: Entry,
  history: readonly Entry[],
  wanted: string,
): Promise<Deployment | undefined> {
  const record = new DeploymentRecord(site, entry);
  const rollback = history.find(({ rollbackOf }) => rollbackOf === entry.id);
  if (entry.phase === 'waiting') return void (await record.close('error', NOT_STARTED));
  site.log('warning', `the deployment of ${short(entry.commit)} was interrupted: looking at what is live`);
  const previous = lastHealthy(history)?.commit;

  if (rollback || entry.phase === 'undoing') {
    return conclude(site, { record, previous, arrived: await arrivedRollback(site, rollback) }, WAS_UNDOING);
  }
  if (await hasArrived(site, entry, site.settings.deploy)) {
    return conclude(site, { record, previous }, await verify(site, { record, commit: entry.commit }));
  }
  // A command may have steps after the one that brings the app up, so what was cut off never counts as done.
  if (entry.commit === wanted) return void (await record.close('error', CUT_OFF.reason));
  if (!(await isServing(site, previous))) return conclude(site, { record, previous }, CUT_OFF);
  const serving = site.settings.health.version === undefined ? UNKNOWN_VERSION : stillServing(previous);
  return fail(site, record, CUT_OFF, serving);
}
