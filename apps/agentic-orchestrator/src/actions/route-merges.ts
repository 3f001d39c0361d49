import { type Authored, marked } from '../github/markers.ts';
import { getPullData } from '../github/pulls.ts';
import type { Session } from '../run/session.ts';
import type { Route, Scene } from './route.ts';

interface Merge extends Authored {
  number: number;
  merged_at: string | null;
  base: { ref: string };
}

/** The issues that the agents opened these pull requests for. */
export async function issuesOf({ people }: Session, pulls: readonly Authored[]): Promise<number[]> {
  return (await marked(people, pulls, 'pull')).flatMap(({ marker }) =>
    typeof marker.issue === 'number' ? marker.issue : [],
  );
}

/** Oldest first. A merge queue brings several in one push. */
async function closedPulls({ event, session: { github } }: Scene): Promise<Merge[]> {
  if (event.pull_request) return [await getPullData(github, event.pull_request.number)];
  const base = /^refs\/heads\/(.+)/.exec(event.ref ?? '')?.[1];
  if (!base) return [];
  const { data } = await github.request((api, repo) =>
    api.pulls.list({ ...repo, base, state: 'closed', sort: 'updated', direction: 'desc', per_page: 100 }),
  );
  const pushed = new Set([...event.commits.map(({ id }) => id), event.after]);
  return [...pushed].flatMap((commit) => data.filter((pull) => pull.merge_commit_sha === commit));
}

export async function routeMerges(scene: Scene): Promise<Route> {
  const merges = (await closedPulls(scene)).filter((pull) => pull.merged_at);
  const newest = merges.at(-1);
  if (!newest) return { reason: 'No pull request was merged.' };
  const issues = await issuesOf(scene.session, merges);
  const { staging } = scene.base.config.environments;
  const isStaged = staging && newest.base.ref === (staging.branch ?? scene.base.branch);
  if (!isStaged && issues.length === 0) return { reason: 'The merge has no issue to finish, and no staging to go to.' };
  return {
    work: issues.length > 0 ? { task: 'finish', issues } : undefined,
    deployment: isStaged ? { environment: 'staging', pull: newest.number, isRequested: false } : undefined,
  };
}
