import { TroikaError } from '@troika-mcp/core/validation';
import type { Deployment } from '../agents/deployment/conclude.ts';
import type { Rollback } from '../agents/deployment/roll-back.ts';
import type { Result } from '../operations/operation.ts';
import { paragraphs } from '../text/inert-text.ts';
import type { Order } from './order.ts';
import { type Problem, type Site, short } from './site.ts';

export const isRestored = ({ state }: Rollback): boolean => state === 'succeeded' || state === 'not_needed';

export const failureSummary = (
  { name }: Site,
  { id, commit }: Pick<Deployment, 'id' | 'commit'>,
  account: string,
): string => `Deployment ${id} of ${short(commit)} to ${name} failed. ${account}`;

/** Fit for GitHub. */
function summaryOf(site: Site, deployment: Deployment): string {
  const { commit, wasLive, failure } = deployment;
  if (failure) return failureSummary(site, deployment, `${failure.problem.reason} ${failure.rollback.summary}`);
  return `${short(commit)} is ${wasLive ? 'already ' : ''}live and healthy on ${site.name}: ${site.settings.url}`;
}

/** `ROLLBACK_FAILED` means that the environment may be down. */
export function failureIn(site: Site, deployment: Deployment): TroikaError | undefined {
  if (!deployment.failure) return undefined;
  const code = isRestored(deployment.failure.rollback) ? 'DEPLOY_FAILED' : 'ROLLBACK_FAILED';
  return new TroikaError(code, summaryOf(site, deployment));
}

const evidence = (what: string, problem: Problem | undefined): string =>
  paragraphs(problem?.output && `Output of the ${what}:\n${problem.output}`, problem?.log && `Log: ${problem.log}`);

const adviceAfter = ({ name }: Site, rollback: Rollback): string =>
  isRestored(rollback)
    ? 'Find the cause before deploying again. If it is in the code, merge a fix or a revert, and deploy that.'
    : `No version is known to be healthy on ${name}: tell a person now.`;

export function deploymentResult({ site, pull }: Order, deployment: Deployment): Result {
  const { id, commit, wasLive = false, failure } = deployment;
  const { problem, rollback } = failure ?? {};
  const summary = summaryOf(site, deployment);
  const next = rollback && adviceAfter(site, rollback);
  const data = {
    status: failure ? 'failed' : 'success',
    deployment_url: site.settings.url,
    health_check_result: !failure,
    rollback_required: rollback !== undefined && rollback.state !== 'not_needed',
    rollback: rollback?.state ?? 'not_needed',
    ...{ pr_number: pull.number, environment: site.name, commit, deployment_id: id, already_live: wasLive },
    live_commit: failure ? (rollback?.live ?? null) : commit,
    summary,
    next,
    ...{ output: problem?.output, log: problem?.log },
    ...{ rollback_output: rollback?.problem?.output, rollback_log: rollback?.problem?.log },
  };
  const verdict = failure ? `failed, rollback ${data.rollback.replace('_', ' ')}` : `healthy on ${site.name}`;
  const text = paragraphs(summary, next, evidence('deployment', problem), evidence('rollback', rollback?.problem));
  return { ok: !failure, verdict, data, text };
}
