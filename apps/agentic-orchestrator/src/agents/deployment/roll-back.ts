import { messageOf, TroikaError } from '@troika-mcp/core/validation';
import { DeploymentRecord, unrecorded } from '../../deployment/deployment-record.ts';
import { probe } from '../../deployment/health.ts';
import { type Problem, short, type Worksite } from '../../deployment/site.ts';
import { mask } from '../../text/mask.ts';
import { type Rollout, rollOut, verify } from './roll-out.ts';

export interface Rollback {
  /** `unavailable`: it is turned off, or there is no earlier version. */
  state: 'not_needed' | 'succeeded' | 'failed' | 'unavailable';
  /** Fit for GitHub. */
  summary: string;
  /** The commit that is serving now, if that is known. */
  live?: string | undefined;
  problem?: Problem | undefined;
}

export interface Undoing {
  /** The deployment that failed. It stays open meanwhile, and so keeps the turn. */
  record: DeploymentRecord;
  /** The last healthy commit. */
  previous: string | undefined;
  /** A rollback that a crashed process got as far as putting in place. */
  arrived?: DeploymentRecord | undefined;
}

export async function isServing({ settings, session }: Worksite, commit: string | undefined): Promise<boolean> {
  return commit !== undefined && !(await probe(settings, commit, session.signal));
}

export const stillServing = (live: string | undefined): Rollback => ({
  state: 'not_needed',
  summary: `${short(live ?? '')} is still serving.`,
  live,
});

async function attempt(site: Worksite, work: Promise<Problem | undefined>): Promise<Problem | undefined> {
  return work.catch((error: unknown) => {
    site.session.signal.throwIfAborted();
    return {
      reason: `It stopped with ${error instanceof TroikaError ? error.code : 'an error'}.`,
      output: mask(messageOf(error)),
    };
  });
}

/** Brings back the last healthy version, and checks its health. It does not depend on GitHub being up. */
export async function rollBack(site: Worksite, undoing: Undoing): Promise<Rollback> {
  const { record, arrived } = undoing;
  const { rollback, deploy, health } = site.settings;
  const commit = undoing.previous === record.commit ? undefined : undoing.previous;
  // Only an app that names its commit can show that the failed one never took over.
  if (!arrived && health.version !== undefined && (await isServing(site, commit))) return stillServing(commit);
  if (rollback === false) return { state: 'unavailable', summary: 'Rolling back is turned off.' };
  if (!rollback && !commit) return { state: 'unavailable', summary: 'There is no earlier version to roll back to.' };

  const target = commit ? ` to ${short(commit)}` : '';
  site.log('warning', `rolling back${target}`);
  site.recordMetric('rolled_back', 1);
  await record.note({ phase: 'undoing' });
  const create = (to: string): Promise<DeploymentRecord | undefined> =>
    DeploymentRecord.create(site, to, `Roll back ${short(record.commit)}`, {
      version: 1,
      run: site.run,
      rollbackOf: record.id,
    }).catch(() => undefined);
  const own = arrived ?? (commit ? await create(commit) : undefined);
  const rollout: Rollout = { record: own ?? unrecorded(record.createdAt), commit, failed: record.commit };
  const problem = await attempt(site, arrived ? verify(site, rollout) : rollOut(site, rollout, rollback ?? deploy));
  await own?.close(problem ? 'failure' : 'success', problem?.reason ?? 'Healthy').catch(() => {});
  if (problem) return { state: 'failed', summary: `The rollback${target} failed too. ${problem.reason}`, problem };
  return { state: 'succeeded', summary: `Rolled back${target}, which is healthy.`, live: commit };
}
