import * as z from 'zod';
import type { GitHub } from '../github/github.ts';
import type { EnvironmentName } from './environments.ts';

// GitHub's deployments are the one record of what is live and of who is deploying: every machine can read them.
// The task, the payload and the descriptions below are a stored format.

/** Sets ours apart from those that Actions makes for a job's `environment`, whose commit is only the branch's tip. */
export const TASK = 'deploy:agentic';
export const INTERRUPTED = 'Interrupted: ';
export const NOT_STARTED = 'Not started';
export const NOT_UNDONE = 'Not rolled back: ';

const PHASES = {
  waiting: 'Waiting for its turn',
  deploying: 'Deploying',
  checking: 'Checking health',
  undoing: 'Rolling back',
} as const;
export type Phase = keyof typeof PHASES;

/** A holder that has said nothing for this long is taken to be gone. */
export const SILENCE_MS = 120_000;
const PAGE_SIZE = 100;

const payloadSchema = z.object({
  version: z.literal(1),
  run: z.string(),
  pull: z.int().optional(),
  rollbackOf: z.int().optional(),
});
export type Payload = z.output<typeof payloadSchema>;
export const payloadOf = ({ payload }: { payload: unknown }): Payload | undefined =>
  payloadSchema.safeParse(payload).data;

export interface Progress {
  phase: Phase;
  /** The run of a dispatched workflow. */
  workflowRun?: number | undefined;
}

export interface Standing extends Progress {
  /** `withdrawn` never touched the environment. */
  state: 'open' | 'abandoned' | 'healthy' | 'failed' | 'withdrawn';
  /** The id of the status that closed it, which orders the closings. */
  closedBy: number;
  /** That status's description, if it is a `failure`. */
  failure?: string | undefined;
}

export interface Entry extends Standing, Partial<Payload> {
  id: number;
  commit: string;
  createdAt: string;
}

type Stamped = { id: number; created_at: string };
type Status = Stamped & { state: string; description: string };
type Listed = Stamped & { sha: string; payload: unknown };

export const describeProgress = ({ phase, workflowRun }: Progress): string =>
  PHASES[phase] + (workflowRun ? ` in run ${workflowRun}` : '');

function progressIn(statuses: readonly Status[]): Progress {
  for (const { description } of statuses) {
    const phase = (Object.keys(PHASES) as Phase[]).find((name) =>
      description.replace(INTERRUPTED, '').startsWith(PHASES[name]),
    );
    if (phase) return { phase, workflowRun: Number(/ in run (\d+)$/.exec(description)?.[1]) || undefined };
  }
  return { phase: 'waiting' };
}

/** `statuses` are newest first, and `now` is GitHub's time. */
export function standingOf(created: string, statuses: readonly Status[], now: number): Standing {
  const progress = progressIn(statuses);
  const isInterruption = (status: Status | undefined): boolean => status?.description.startsWith(INTERRUPTED) === true;
  const closing = statuses.find(
    (status) => /^(?:success|failure|error)$/.test(status.state) && !isInterruption(status),
  );
  if (closing) {
    const otherwise = closing.description.startsWith(NOT_STARTED) ? 'withdrawn' : 'failed';
    const failure = closing.state === 'failure' ? closing.description : undefined;
    return { ...progress, state: closing.state === 'success' ? 'healthy' : otherwise, closedBy: closing.id, failure };
  }
  const [newest] = statuses;
  // GitHub makes a replaced success inactive, and in time keeps only that last status.
  if (newest?.state === 'inactive') {
    return { ...progress, state: statuses.length === 1 ? 'healthy' : 'failed', closedBy: newest.id };
  }
  const isGone = isInterruption(newest) || now - Date.parse(newest?.created_at ?? created) > SILENCE_MS;
  return { ...progress, state: isGone ? 'abandoned' : 'open', closedBy: 0 };
}

export async function readStanding(github: GitHub, id: number, createdAt: string): Promise<Standing> {
  const { data, headers } = await github.request((api, repo) =>
    api.repos.listDeploymentStatuses({ ...repo, deployment_id: id, per_page: PAGE_SIZE }),
  );
  const statuses = data.toSorted((one, other) => other.id - one.id);
  return standingOf(createdAt, statuses, Date.parse(headers.date ?? '') || Date.now());
}

export async function listDeployments(
  github: GitHub,
  filter: { environment: EnvironmentName; sha?: string; page?: number },
): Promise<Listed[]> {
  const { data } = await github.request((api, repo) =>
    api.repos.listDeployments({ ...repo, ...filter, task: TASK, per_page: PAGE_SIZE }),
  );
  return data;
}

async function* entries(github: GitHub, filter: { environment: EnvironmentName; sha?: string }): AsyncIterable<Entry> {
  for (let page = 1; ; page++) {
    const listed = await listDeployments(github, { ...filter, page });
    for (const deployment of listed) {
      const { id, sha: commit, created_at: createdAt } = deployment;
      yield { id, commit, createdAt, ...payloadOf(deployment), ...(await readStanding(github, id, createdAt)) };
    }
    if (listed.length < PAGE_SIZE) return;
  }
}

/** Newest first, back to a deployment that went well: its holder had settled all that came before it. */
export async function readHistory(github: GitHub, environment: EnvironmentName): Promise<Entry[]> {
  const history: Entry[] = [];
  for await (const entry of entries(github, { environment })) {
    history.push(entry);
    if (entry.state === 'healthy' && !entry.rollbackOf) break;
  }
  return history;
}

export async function hasBeenHealthy(github: GitHub, environment: EnvironmentName, sha: string): Promise<boolean> {
  for await (const { state } of entries(github, { environment, sha })) if (state === 'healthy') return true;
  return false;
}

/** A rollback is covered by the deployment that it undoes, which stays open meanwhile. */
export const isUnsettled = ({ state, rollbackOf }: Entry): boolean =>
  !rollbackOf && (state === 'open' || state === 'abandoned');

const closedLast = (history: readonly Entry[]): Entry | undefined =>
  history.toSorted((one, other) => other.closedBy - one.closedBy)[0];

export const lastHealthy = (history: readonly Entry[]): Entry | undefined =>
  closedLast(history.filter(({ state }) => state === 'healthy'));

/** Whether the last thing done to the environment left it healthy. */
export function endsHealthy(history: readonly Entry[]): boolean {
  const last = closedLast(history.filter(({ state }) => state === 'healthy' || state === 'failed'));
  return last !== undefined && (last.state === 'healthy' || lastHealthy(history)?.rollbackOf === last.id);
}
