import pLimit from 'p-limit';
import { labelSet, PRIORITIES, type Priority } from '../agents/issue/label-set.ts';
import { GitHub, ignoring } from '../github/github.ts';
import { getIssue } from '../github/issues.ts';
import { IssueLabels } from '../github/labels.ts';
import { type Outcome, stoppedBy } from '../operations/run-outcome.ts';
import type { RunRequest } from '../run/choose-run.ts';
import type { Target } from '../run/session.ts';
import { CONFIG_PATH, type Config, parseConfig } from '../settings/config.ts';
import { githubApiUrl, requireKey } from '../settings/environment.ts';

const UNLABELLED: Priority = 'P2';
const READS_AT_ONCE = 8;

/** An issue that cannot be read is not queued, and `refusal` says why. */
export type Ranked = { request: RunRequest } & ({ priority: Priority; refusal?: never } | { refusal: Outcome });

/** Through the API, so that asking for a run needs no clone. */
async function configOf(github: GitHub, base: string | undefined): Promise<Config> {
  const file = await github
    .request((api, repo) => api.repos.getContent({ ...repo, path: CONFIG_PATH, ...(base && { ref: base }) }))
    .catch(ignoring(404));
  const bytes = file && 'content' in file.data ? Buffer.from(file.data.content, 'base64') : undefined;
  return parseConfig(bytes, base ?? 'the default branch');
}

/** Each issue's priority, by the label that a person or an earlier analysis gave it. All requests have one base. */
export async function rank(
  requests: readonly RunRequest[],
  { repository }: Target,
  signal: AbortSignal,
): Promise<Ranked[]> {
  const github = new GitHub({ token: requireKey('GITHUB_TOKEN'), apiUrl: githubApiUrl(), repository, signal });
  const names = labelSet((await configOf(github, requests[0]?.base)).labels).priority;
  return pLimit(READS_AT_ONCE).map(requests, async (request) => {
    try {
      const labels = new IssueLabels(github, await getIssue(github, request.issue));
      return { request, priority: PRIORITIES.find((priority) => labels.has(names[priority])) ?? UNLABELLED };
    } catch (error) {
      signal.throwIfAborted();
      return { request, refusal: stoppedBy(error) };
    }
  });
}
