import { parse } from 'yaml';
import { Answer, type Call, matches, type Operations } from '../operation.ts';
import type { Dispatch, WorkflowRun } from '../records.ts';
import { found, Refusal } from '../refusal.ts';
import { now, type Repository } from '../repository.ts';

type DeclaredInputs = Record<string, { required?: boolean; default?: unknown } | null>;

interface Workflow {
  name?: string;
  'run-name'?: string;
  on: string | string[] | { workflow_dispatch?: { inputs?: DeclaredInputs } | null };
}

function resolveInputs({ on }: Workflow, given: Dispatch['inputs']): Dispatch['inputs'] {
  const isMap = typeof on === 'object' && !Array.isArray(on);
  if (!(isMap ? Object.keys(on) : [on].flat()).includes('workflow_dispatch')) {
    throw new Refusal(422, "Workflow does not have 'workflow_dispatch' trigger");
  }
  const declared = (isMap && on.workflow_dispatch?.inputs) || {};
  const unexpected = Object.keys(given).filter((name) => !Object.hasOwn(declared, name));
  if (unexpected.length > 0) throw new Refusal(422, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`);
  return Object.fromEntries(
    Object.entries(declared).map(([name, input]) => {
      const value = given[name] ?? input?.default;
      if (value === undefined && input?.required) throw new Refusal(422, `Required input '${name}' not provided`);
      return [name, value ?? ''];
    }),
  );
}

async function play(repo: Repository, dispatch: Dispatch): Promise<void> {
  const conclusion = await Promise.resolve(dispatch)
    .then(repo.settings.workflow)
    .then(
      () => 'success',
      () => 'failure',
    );
  dispatch.run.conclusion ??= conclusion;
  Object.assign(dispatch.run, { status: 'completed', updated_at: now() });
}

function findRun(repo: Repository, id: number): WorkflowRun {
  return found(repo.dispatches.find(({ run }) => run.id === id)).run;
}

function listRuns({ repo, args, page }: Call): object {
  const [, since] = String(args.created).match(/^>=?(.+)/) ?? [];
  const runs = repo.dispatches
    .map(({ run }) => run)
    .filter((run) => !args.workflow_id || run.path === `.github/workflows/${args.workflow_id}`)
    .filter((run) => matches(args.branch, run.head_branch) && matches(args.head_sha, run.head_sha))
    .filter((run) => matches(args.event, run.event) && matches(args.actor, run.actor.login))
    .filter((run) => matches(args.status, run.status) || args.status === run.conclusion)
    .filter((run) => !since || Date.parse(run.created_at) >= Date.parse(since));
  return { total_count: runs.length, workflow_runs: page(runs.reverse()) };
}

export const workflowOperations = {
  'actions.createWorkflowDispatch': ({ repo, user, args }) => {
    repo.require(user, 'write');
    const path = `.github/workflows/${args.workflow_id}`;
    const workflow: Workflow = parse(found(repo.git.read(repo.defaultBranch, path)).toString());
    // A workflow is dispatched on a branch or a tag, never on a commit.
    const ref = args.ref.replace(/^refs\/(heads|tags)\//, '');
    const sha = repo.git.sha(`refs/heads/${ref}`) ?? repo.git.sha(`refs/tags/${ref}`);
    if (!sha) throw new Refusal(422, `No ref found for: ${args.ref}`);
    const inputs = resolveInputs(workflow, args.inputs ?? {});
    const title = workflow['run-name']?.replace(/\$\{\{\s*inputs\.([\w-]+)\s*\}\}/g, (_, name) => `${inputs[name]}`);
    const stamp = repo.stamp();
    const run: WorkflowRun = {
      ...stamp,
      path,
      display_title: title ?? workflow.name ?? path,
      event: 'workflow_dispatch',
      head_branch: ref,
      head_sha: sha,
      status: 'in_progress',
      conclusion: null,
      html_url: `${repo.htmlUrl}/actions/runs/${stamp.id}`,
      actor: user,
    };
    repo.dispatches.push({ run, inputs });
    void play(repo, { run, inputs });
    if (!args.return_run_details) return new Answer(204);
    return { workflow_run_id: run.id, run_url: `${repo.apiUrl}/actions/runs/${run.id}`, html_url: run.html_url };
  },

  'actions.listWorkflowRuns': listRuns,

  'actions.listWorkflowRunsForRepo': listRuns,

  'actions.getWorkflowRun': ({ repo, args }) => findRun(repo, args.run_id),

  'actions.cancelWorkflowRun': ({ repo, user, args }) => {
    repo.require(user, 'write');
    const run = findRun(repo, args.run_id);
    if (run.conclusion) throw new Refusal(409, 'Cannot cancel a workflow run that is completed.');
    Object.assign(run, { status: 'completed', conclusion: 'cancelled' });
    return {};
  },
} satisfies Operations;
