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
  html_url: string;
}

/** The run once it has ended, or as it is when the time is up. */
function watch(
  { session, settings }: Site,
  run_id: number,
  ms = settings.timeoutMinutes * 60_000,
): Promise<WorkflowRun> {
  const deadline = Date.now() + ms;
  return pollFor(async () => {
    const { data } = await session.github.request((api, repo) => api.actions.getWorkflowRun({ ...repo, run_id }));
    return data.status === 'completed' || Date.now() > deadline ? data : undefined;
  }, session.signal);
}

/** Waits for a run to end. One that takes too long is cancelled, so that it cannot overtake a rollback. */
export async function awaitWorkflow(site: Site, run_id: number): Promise<Problem | undefined> {
  const { github } = site.session;
  const { status, conclusion, html_url: log } = await watch(site, run_id);
  if (conclusion === 'success') return undefined;
  if (status === 'completed') return { reason: `The workflow ended in ${conclusion}.`, log };
  await github.request((api, repo) => api.actions.cancelWorkflowRun({ ...repo, run_id })).catch(ignoring(409));
  await watch(site, run_id, CANCEL_MS);
  return { reason: `The workflow did not end within ${site.settings.timeoutMinutes} min.`, log };
}

/** After a dispatch whose answer was lost, any run since may be ours. None is trusted, and all are waited for. */
export async function awaitStrayRuns(site: Site, { workflow }: Workflow, since: string): Promise<undefined> {
  const { github } = site.session;
  const filter = { workflow_id: workflow, event: 'workflow_dispatch', created: `>=${since}`, per_page: 100 };
  const { data } = await github.request((api, repo) => api.actions.listWorkflowRuns({ ...repo, ...filter }));
  for (const { id } of data.workflow_runs) await watch(site, id);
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
    .request<{ workflow_run_id: number; html_url: string }>(
      async (api, repo) => (await api.actions.createWorkflowDispatch({ ...repo, ...dispatch })).data,
      () => awaitStrayRuns(site, method, record.createdAt),
    )
    .catch((error: unknown) => {
      // Refused outright, so the environment is untouched.
      if (error instanceof GitHubError && error.status < 500) record.progress = { phase: 'waiting' };
      throw error;
    });
  record.logUrl = run.html_url;
  await record.note({ phase: 'deploying', workflowRun: run.workflow_run_id });
  return awaitWorkflow(site, run.workflow_run_id);
}
