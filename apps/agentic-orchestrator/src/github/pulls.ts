import type { RestEndpointMethodTypes } from '@octokit/rest';
import { type GitHub, GitHubError, ignoring } from './github.ts';
import { type Authored, marked } from './markers.ts';
import type { People } from './people.ts';

export interface Pull extends Authored {
  number: number;
  url: string;
  title: string;
  state: 'open' | 'merged' | 'closed';
  branch: string;
  base: string;
  /** Whether its branch is in this repository and not in a fork. */
  isLocal: boolean;
  /** The people who are asked for a review. */
  reviewers: string[];
}

type Endpoints = RestEndpointMethodTypes['pulls'];
type PullData = Endpoints['list']['response']['data'][number] | Endpoints['get']['response']['data'];

function pullFrom(data: PullData): Pull {
  return {
    number: data.number,
    url: data.html_url,
    title: data.title,
    body: data.body,
    user: data.user,
    state: data.state === 'open' ? 'open' : data.merged_at ? 'merged' : 'closed',
    branch: data.head.ref,
    base: data.base.ref,
    isLocal: data.head.repo?.id === data.base.repo.id,
    reviewers: data.requested_reviewers?.map(({ login }) => login) ?? [],
  };
}

/** As GitHub gives it. */
export async function getPullData(github: GitHub, number: number): Promise<Endpoints['get']['response']['data']> {
  return (await github.request((api, repo) => api.pulls.get({ ...repo, pull_number: number }))).data;
}

export async function getPull(github: GitHub, number: number): Promise<Pull> {
  return pullFrom(await getPullData(github, number));
}

async function openPulls(github: GitHub, filter: { head?: string } = {}): Promise<Pull[]> {
  const pulls = await github.request((api, repo) =>
    api.paginate(api.pulls.list, { ...repo, ...filter, state: 'open', per_page: 100 }),
  );
  return pulls.map(pullFrom).filter((pull) => pull.isLocal);
}

async function openPullFrom(github: GitHub, branch: string): Promise<Pull | undefined> {
  return (await openPulls(github, { head: `${github.repository.owner}:${branch}` }))[0];
}

/** The open pull request that we made for an issue, whatever its branch is called. */
export async function openPullFor(github: GitHub, people: People, issue: number): Promise<Pull | undefined> {
  return (await marked(people, await openPulls(github), 'pull')).find((pull) => pull.marker.issue === issue);
}

export async function openDraft(
  github: GitHub,
  { branch, ...text }: { branch: string; base: string; title: string; body: string },
): Promise<Pull> {
  const create = (draft: boolean): Promise<Pull> =>
    github.request(
      async (api, repo) => pullFrom((await api.pulls.create({ ...repo, ...text, head: branch, draft })).data),
      () => openPullFrom(github, branch),
    );
  return create(true).catch((error: unknown) => {
    // Some plans have no drafts in private repositories.
    if (error instanceof GitHubError && /draft pull requests are not supported/i.test(error.message))
      return create(false);
    throw error;
  });
}

export async function updatePull(github: GitHub, number: number, text: { title: string; body: string }): Promise<Pull> {
  const { data } = await github.request((api, repo) => api.pulls.update({ ...repo, ...text, pull_number: number }));
  return pullFrom(data);
}

/** Asks `user` and `org/team` names for a review, and returns those that GitHub accepted. */
export async function requestReviewers(github: GitHub, number: number, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const reviewers = names.filter((name) => !name.includes('/'));
  const teams = names.flatMap((name) => name.split('/').slice(1));
  const accepted = await github
    .request((api, repo) =>
      api.pulls.requestReviewers({ ...repo, pull_number: number, reviewers, team_reviewers: teams }),
    )
    .catch(ignoring(422));
  if (accepted) return [...names];
  if (names.length === 1) return [];
  // One name that is no collaborator spoils the whole request.
  const singly: string[] = [];
  for (const name of names) singly.push(...(await requestReviewers(github, number, [name])));
  return singly;
}
