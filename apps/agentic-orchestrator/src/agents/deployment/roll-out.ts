import type { Trail } from '../../deployment/deployment-record.ts';
import type { Method } from '../../deployment/environments.ts';
import { checkHealth } from '../../deployment/health.ts';
import { checkOutRelease, outputOf, runCommand } from '../../deployment/run-command.ts';
import { runWorkflow } from '../../deployment/run-workflow.ts';
import { type Problem, short, type Worksite } from '../../deployment/site.ts';

/** One commit on its way into an environment. */
export interface Rollout {
  record: Trail;
  /** Absent for the user's own rollback when no earlier version is known. */
  commit: string | undefined;
  /** The commit that a rollback takes out. */
  failed?: string | undefined;
}

async function timed<Result>(site: Worksite, metric: string, work: Promise<Result>): Promise<Result> {
  const start = performance.now();
  return work.finally(() => site.recordMetric(metric, Math.round(performance.now() - start)));
}

export async function verify(site: Worksite, { record, commit, failed }: Rollout): Promise<Problem | undefined> {
  site.log('info', `checking the health of ${site.settings.url}`);
  await record.note({ phase: 'checking' });
  const check = checkHealth(site.settings, commit, site.session.signal);
  const reason = await timed(site, failed ? 'rollback_health_ms' : 'health_ms', check);
  return reason === undefined ? undefined : { reason };
}

/** Puts the commit in place and checks its health. */
export async function rollOut(site: Worksite, rollout: Rollout, method: Method): Promise<Problem | undefined> {
  const { record, commit = '', failed = '' } = rollout;
  const metric = failed ? 'rollback_ms' : 'deploy_ms';
  const start = (): Promise<void> => {
    if (!failed) site.log('info', `deploying ${short(commit)} to ${site.name}`);
    return failed ? record.note({ phase: 'deploying' }) : record.begin({ phase: 'deploying' });
  };
  if (typeof method !== 'string') {
    await start();
    return (await timed(site, metric, runWorkflow(site, method, commit, record))) ?? verify(site, rollout);
  }

  const release = await checkOutRelease(site, commit || failed);
  site.log('info', `output goes to ${release.log}`);
  await start();
  const env = {
    AGENTIC_ENVIRONMENT: site.name,
    AGENTIC_URL: site.settings.url,
    AGENTIC_COMMIT: commit,
    AGENTIC_FAILED_COMMIT: failed,
  };
  const reason = await timed(site, metric, runCommand(site, method, release, env));
  const problem = reason === undefined ? await verify(site, rollout) : { reason };
  return problem && { ...problem, ...(await outputOf(site, release)) };
}
