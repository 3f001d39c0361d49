import { join } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { requireBranchName } from '../agents/pr/branch-name.ts';
import { Clone } from '../clone/clone.ts';
import { borrowObjects, Remote } from '../clone/remote.ts';
import { GitHub, type RepositoryName } from '../github/github.ts';
import { People } from '../github/people.ts';
import type { Lease } from '../journal/lease.ts';
import { SharedCommits } from '../journal/shared-commits.ts';
import type { RetryPolicy } from '../retry/with-retries.ts';
import { type Config, configAt } from '../settings/config.ts';
import { githubApiUrl, repositoryFolder, requireKey } from '../settings/environment.ts';
import { checkoutFolder, findRepository, originOf } from '../settings/project.ts';

/** Which repository a call is about. Finding it out needs no network. */
export interface Target {
  repository: RepositoryName;
  /** `host/owner/repo`, in lower case. */
  key: string;
  checkout: string | undefined;
}

export async function findTarget(workspace: string | undefined): Promise<Target> {
  const checkout = checkoutFolder(workspace);
  const repository = await findRepository(checkout);
  const key = `${new URL(githubApiUrl()).host}/${repository.owner}/${repository.repo}`.toLowerCase();
  return { repository, key, checkout };
}

export interface SessionOptions extends Pick<RetryPolicy, 'signal' | 'onPause'> {
  target: Target;
  /** Without one, or in a dry run, nothing can be written to GitHub. */
  lease?: Lease | undefined;
  dryRun?: boolean | undefined;
  /** In place of the folder that this machine's processes share. */
  folder?: string | undefined;
}

/** A repository, opened for one call. */
export interface Session {
  readonly target: Target;
  readonly dryRun: boolean;
  /** Aborted on cancellation, and when the lease is lost. */
  readonly signal: AbortSignal;
  readonly onPause: RetryPolicy['onPause'];
  readonly github: GitHub;
  readonly people: People;
  readonly defaultBranch: string;
  /** Holds the clone, the dependency cache and a folder for each run. */
  readonly folder: string;
  readonly clone: Clone;
  readonly remote: Remote;
  /** Where the journal is shared with other clones. */
  readonly commits: SharedCommits | undefined;
}

export async function openSession({
  target,
  lease,
  dryRun = false,
  onPause,
  ...options
}: SessionOptions): Promise<Session> {
  const token = requireKey('GITHUB_TOKEN');
  const signal = AbortSignal.any([options.signal, ...(lease ? [lease.signal] : [])]);
  // The one gate before every write to GitHub, by API or by git.
  const permitWrite = async (): Promise<void> => {
    if (dryRun || !lease) throw new TroikaError('NOT_PERMITTED', 'This call may not write to GitHub.');
    await lease.confirm();
  };
  const { repository, checkout } = target;
  const github = new GitHub({ token, apiUrl: githubApiUrl(), repository, signal, onPause, permitWrite });
  const { data } = await github.request((api, repo) => api.repos.get(repo));

  const folder = options.folder ?? repositoryFolder(target.key);
  const clone = await Clone.open(join(folder, 'clone.git'), async (empty) => {
    const origin = await originOf(checkout);
    const isSame = `${origin?.owner}/${origin?.repo}`.toLowerCase() === data.full_name.toLowerCase();
    if (checkout && isSame) await borrowObjects(empty, checkout, data.default_branch);
  });
  const remote = new Remote(clone, { url: data.clone_url, token, signal, onPause, permitWrite });
  const people = new People(github);
  const commits = lease?.store.dialect === 'postgres' ? new SharedCommits(lease, clone) : undefined;
  const defaultBranch = data.default_branch;
  return { target, dryRun, signal, onPause, github, people, defaultBranch, folder, clone, remote, commits };
}

export interface Base {
  branch: string;
  tip: string;
  config: Config;
}

/** The newest commit of a base branch, and its configuration. `user` keeps the ref apart from other processes'. */
export async function fetchBase({ clone, remote }: Session, branch: string, user: string | number): Promise<Base> {
  requireBranchName(branch);
  const tip = await remote.fetch(branch, `refs/agentic/${user}/base`);
  if (!tip)
    throw new TroikaError('NO_BASE', `The repository has no branch "${branch}".`, {
      next: 'Push it, or name another base.',
    });
  return { branch, tip, config: await configAt(clone, tip, branch) };
}
