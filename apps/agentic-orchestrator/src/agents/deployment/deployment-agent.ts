import type { DeploymentRecord } from '../../deployment/deployment-record.ts';
import { type Entry, isUnsettled, readHistory } from '../../deployment/ledger.ts';
import { compareWithLive, fallbackFor } from '../../deployment/live.ts';
import { pruneReleases } from '../../deployment/run-command.ts';
import type { Worksite } from '../../deployment/site.ts';
import { conclude, type Deployment, escalateEarlier, succeed } from './conclude.ts';
import { recover } from './recover.ts';
import { rollOut } from './roll-out.ts';

/** Deploys the commit of a record whose turn has come. It uses no model: nothing here is a matter of opinion. */
export async function deploy(site: Worksite, record: DeploymentRecord, found: readonly Entry[]): Promise<Deployment> {
  const { commit } = record;
  await escalateEarlier(site, found);
  let history = found;
  for (const entry of found.filter((other) => other.id < record.id && isUnsettled(other)).reverse()) {
    const ending = await recover(site, entry, history, commit);
    // That was this very deployment, and it has failed.
    if (ending?.failure && ending.commit === commit) return ending;
    history = await readHistory(site.session.github, site.name);
  }
  if (await compareWithLive(site, commit, history)) {
    return { ...(await succeed(record, 'Healthy, and was live already')), wasLive: true };
  }

  const previous = await fallbackFor(site, commit, history);
  // Fetched now, so that a rollback needs no network.
  if (previous) await site.session.remote.fetchCommit(previous);
  const problem = await rollOut(site, { record, commit }, site.settings.deploy);
  const deployment = await conclude(site, { record, previous }, problem);
  if (!deployment.failure) await pruneReleases(site, [commit, previous]);
  return deployment;
}
