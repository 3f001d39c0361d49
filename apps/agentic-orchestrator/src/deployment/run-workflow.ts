import { TroikaError } from '@troika-mcp/core/validation';
import { GitHubError, ignoring } from '../github/github.ts';
import type { Trail } from './deployment-record.ts';
import type { Workflow } from './environments.ts';
import { pollFor } from './poll.ts';
import type { Problem, Site } from './site.ts';

/** GitHub itself ends a cancelled run by force after five minutes. */
const CANCEL_MS = 6 * 60_000;

interface WorkflowRun {
  status: string | null;
  conclusion: string | null;
  html_url?: string;
}

/** People delete runs. That must not leave a deployment that no later call can settle. */
const DELETED: WorkflowRun = { status: 'completed', conclusion: 'its deletion' };
const UNLISTED: WorkflowRun = { status: null, conclusion: null };

/** The run once it has ended, or as it is when the time is up. One that `isNew` may not be listed yet. */
function watch(
  { session, settings }: Site,
  run_id: number,
  { ms = settings.timeoutMinutes * 60_000, isNew = false } = {},
): Promise<WorkflowRun> {
  const deadline = Date.now() + ms;
  let ifMissing = isNew ? UNLISTED : DELETED;
  return pollFor(async () => {
    const reply = await session.github
      .request((api, repo) => api.actions.getWorkflowRun({ ...repo, run_id }))
      .catch(ignoring(404));
    const run = reply?.data ?? ifMissing;
    if (reply) ifMissing = DELETED;
    return run.status === 'completed' || Date.now() > deadline ? run : undefined;
  }, session.signal);
}

/** Waits for a run to end. One that takes too long is cancelled, so that it cannot overtake a rollback. */
export async function awaitWorkflow(site: Site, run_id: number, isNew = false): Promise<Problem | undefined> {
  const { github } = site.session;
  const { status, conclusion, html_url: log } = await watch(site, run_id, { isNew });
  if (conclusion === 'success') return undefined;
  if (status === 'completed') return { reason: `The workflow ended in ${conclusion}.`, log };
  await github.request((api, repo) => api.actions.cancelWorkflowRun({ ...repo, run_id })).catch(ignoring(404, 409));
  await watch(site, run_id, { ms: CANCEL_MS });
  return { reason: `The workflow did not end within ${site.settings.timeoutMinutes} min.`, log };
}

/** After a dispatch whose answer was lost, any run since may be ours. None is trusted, and all are waited for. */
export async function awaitStrayRuns(site: Site, { workflow }: Workflow, since: string): Promise<undefined> {
  const { github } = site.session;
  const filter = { workflow_id: workflow, event: 'workflow_dispatch', created: `>=${since}`, per_page: 100 };
  const reply = await github
    .request((api, repo) => api.actions.listWorkflowRuns({ ...repo, ...filter }))
    .catch(ignoring(404));
  for (const { id, status } of reply?.data.workflow_runs ?? []) if (status !== 'completed') await watch(site, id);
}

export async function runWorkflow(
  site: Site,
  method: Workflow,
  commit: string,
  record: Trail,
): Promise<Problem | undefined> {
  const fill = (value: string): string => value.replaceAll('{commit}', commit).replaceAll('{environment}', site.name);
  const inputs = Object.fromEntries(Object.entries(method.inputs).map(([name, value]) => [name, fill(value)]));
  const dispatch = { workflow_id: method.workflow, ref: site.branch, inputs, return_run_details: true };
  const run = await site.session.github
    .request<{ workflow_run_id: number; html_url: string } | undefined>(
      async (api, repo) => (await api.actions.createWorkflowDispatch({ ...repo, ...dispatch })).data,
      () => awaitStrayRuns(site, method, record.createdAt),
    )
    .catch((error: unknown) => {
      if (!(error instanceof GitHubError) || error.status >= 500) throw error;
      // Refused outright, so the environment is untouched.
      record.progress = { phase: 'waiting' };
      if (error.status !== 404 && error.status !== 422) throw error;
      const need = `a workflow_dispatch trigger with the inputs ${Object.keys(inputs).join(', ')}`;
      const next = `.github/workflows/${method.workflow} must be on the default branch, and have ${need}.`;
      throw new TroikaError(error.code, error.message, { next, cause: error });
    });
  if (!run?.workflow_run_id) {
    throw new TroikaError('GITHUB_ERROR', `GitHub has started ${method.workflow}, but did not say as which run.`, {
      next: 'Nothing has checked what it deploys. This server needs a deploy command in place of a workflow.',
    });
  }
  record.logUrl = run.html_url;
  await record.note({ phase: 'deploying', workflowRun: run.workflow_run_id });
  return awaitWorkflow(site, run.workflow_run_id, true);
}
