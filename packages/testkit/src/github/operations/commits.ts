import { changedFiles } from '../diff.ts';
import type { Call, Operations } from '../operation.ts';
import type { CommitStatus } from '../records.ts';
import { checkLength, found } from '../refusal.ts';
import type { Repository } from '../repository.ts';

export function listCommits(repo: Repository, revisions: string[]): object[] {
  const log = repo.git.run(['log', '-z', '--format=%H%n%P%n%an%n%ae%n%aI%n%cI%n%B', ...revisions]);
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [sha, parents = '', name, email, authored, committed, ...message] = entry.split('\n');
      return {
        sha,
        html_url: `${repo.htmlUrl}/commit/${sha}`,
        commit: {
          message: message.join('\n').trim(),
          author: { name, email, date: authored },
          committer: { date: committed },
        },
        parents: parents.split(' ').flatMap((parent) => (parent ? { sha: parent } : [])),
      };
    });
}

function statusesOf(repo: Repository, sha: string): CommitStatus[] {
  return repo.statuses.flatMap((entry) => (entry.sha === sha ? entry.status : []));
}

/** The newest status of each context. */
export function currentStatuses(repo: Repository, sha: string): Map<string, CommitStatus> {
  return new Map(statusesOf(repo, sha).map((status) => [status.context, status]));
}

function compare({ repo, page }: Call, refs: string[]): object {
  const [base, head] = refs.map((ref) => found(repo.git.sha(ref)));
  const commits = listCommits(repo, [`${base}..${head}`]).reverse();
  const behind = repo.git.count(`${head}..${base}`);
  const [ifAhead, ifNot] = behind > 0 ? ['diverged', 'behind'] : ['ahead', 'identical'];
  return {
    status: commits.length > 0 ? ifAhead : ifNot,
    ahead_by: commits.length,
    behind_by: behind,
    total_commits: commits.length,
    merge_base_commit: { sha: found(repo.git.attempt(['merge-base', `${base}`, `${head}`]), 'No common ancestor') },
    commits: page(commits),
    files: changedFiles(repo.git, `${base}...${head}`),
  };
}

export const commitOperations = {
  'repos.getCommit': ({ repo, args }) => listCommits(repo, ['-1', repo.commitOf(args.ref)])[0],

  'repos.listCommits': ({ repo, args }) =>
    listCommits(repo, [found(repo.git.sha(args.sha ?? repo.defaultBranch)), '--', args.path ?? '.']),

  // Also serves `repos.compareCommits`, whose address is the same.
  'repos.compareCommitsWithBasehead': (call) => compare(call, call.args.basehead.split('...')),

  'repos.createCommitStatus': ({ repo, user, args }) => {
    repo.require(user, 'write');
    checkLength('Status', 'description', args.description, 140);
    const { state, context = 'default', target_url = null } = args;
    const status = { ...repo.stamp(), state, context, target_url, description: args.description ?? '', creator: user };
    repo.statuses.push({ sha: repo.commitOf(args.sha), status });
    return status;
  },

  'repos.listCommitStatusesForRef': ({ repo, args }) => statusesOf(repo, repo.commitOf(args.ref)).reverse(),

  'repos.getCombinedStatusForRef': ({ repo, args }) => {
    const sha = repo.commitOf(args.ref);
    const statuses = [...currentStatuses(repo, sha).values()].map(({ creator: _, ...status }) => status);
    const some = (...states: string[]): boolean => statuses.some(({ state }) => states.includes(state));
    const unlessFailed = some('pending') || statuses.length === 0 ? 'pending' : 'success';
    return { sha, state: some('error', 'failure') ? 'failure' : unlessFailed, total_count: statuses.length, statuses };
  },
} satisfies Operations;
