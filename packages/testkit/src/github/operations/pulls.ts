import { changedFiles } from '../diff.ts';
import { listed, matches, type Operations } from '../operation.ts';
import type { Branch, Pull, PullDetails, Thread } from '../records.ts';
import { found, invalid, Refusal } from '../refusal.ts';
import type { Repository } from '../repository.ts';
import { listCommits } from './commits.ts';
import { editThread, inState, openThread } from './issues.ts';

export type PullThread = Thread & { pull: PullDetails };

export function pullThread(repo: Repository, number: number): PullThread {
  repo.followBranches();
  const thread = repo.thread(number);
  found(thread.pull);
  return thread as PullThread;
}

export function pullView({ issue, pull }: PullThread): Pull {
  const { comments: _comments, pull_request: _link, ...shared } = issue;
  // A pull request and its issue have different node ids, and GraphQL takes only the former.
  return structuredClone({ ...shared, ...pull, node_id: `PR_${issue.id}` });
}

/** Lists leave out `merged`: there, only `merged_at` tells. */
function fullView(thread: PullThread): object {
  return { ...pullView(thread), merged: thread.pull.merged_at !== null };
}

export function allPulls(repo: Repository): Pull[] {
  repo.followBranches();
  return repo.threads.filter((thread): thread is PullThread => thread.pull !== undefined).map(pullView);
}

/** Where a fork's branch is kept, out of the way of the repository's own. */
export function forkRef(owner: string, branch: string): string {
  return `refs/forks/${owner}/${branch}`;
}

function branchOf(repo: Repository, field: 'head' | 'base', name: string): Branch {
  const [ref = '', owner = repo.owner] = name.split(':').reverse();
  const fork = owner !== repo.owner;
  const sha = repo.git.sha(fork ? forkRef(owner, ref) : `refs/heads/${ref}`);
  if (!sha) throw invalid('PullRequest', { field, code: 'invalid' });
  const fullName = repo.fullName.replace(repo.owner, owner);
  const cloneUrl = new URL(`/${fullName}.git`, repo.htmlUrl).href;
  const id = fork ? repo.user(owner).id : 1;
  return { ref, sha, label: `${owner}:${ref}`, repo: { id, full_name: fullName, clone_url: cloneUrl, fork } };
}

export const pullOperations = {
  'pulls.create': (call) => {
    const { repo, user, args } = call;
    if (user.type === 'Bot' && !repo.settings.actionsMayOpenPulls) {
      throw new Refusal(403, 'GitHub Actions is not permitted to create or approve pull requests.');
    }
    const [head, base] = [branchOf(repo, 'head', args.head), branchOf(repo, 'base', args.base)];
    const refuse = (message: string): Refusal => invalid('PullRequest', { message });
    if (allPulls(repo).some((pull) => inState(pull) && pull.head.label === head.label && pull.base.ref === base.ref)) {
      throw refuse(`A pull request already exists for ${head.label}.`);
    }
    if (repo.git.count(`${base.sha}..${head.sha}`) === 0)
      throw refuse(`No commits between ${base.ref} and ${head.ref}`);
    if (args.draft && !repo.settings.drafts) throw refuse('Draft pull requests are not supported in this repository.');
    const thread = openThread(call, 'pull', args);
    thread.issue.pull_request = { html_url: thread.issue.html_url };
    repo.git.run(['update-ref', `refs/pull/${thread.issue.number}/head`, head.sha]);
    const unmerged = { merged_at: null, merge_commit_sha: null, requested_reviewers: [], requested_teams: [] };
    return fullView(Object.assign(thread, { pull: { head, base, draft: args.draft ?? false, ...unmerged } }));
  },

  'pulls.get': ({ repo, args }) => fullView(pullThread(repo, args.pull_number)),

  'pulls.list': ({ repo, args }) => {
    // Without its `owner:` prefix, `head` is ignored and every pull request comes back.
    const head = args.head?.includes(':') ? args.head : undefined;
    const pulls = allPulls(repo).filter(
      (pull) => inState(pull, args.state) && matches(head, pull.head.label) && matches(args.base, pull.base.ref),
    );
    return listed(pulls, args, 'desc');
  },

  'pulls.update': (call) => {
    const thread = pullThread(call.repo, call.args.pull_number);
    editThread(call, thread, call.args);
    if (call.args.base) thread.pull.base = branchOf(call.repo, 'base', call.args.base);
    return fullView(thread);
  },

  'pulls.listFiles': ({ repo, args }) => {
    const { base, head } = pullThread(repo, args.pull_number).pull;
    return changedFiles(repo.git, `${base.sha}...${head.sha}`);
  },

  'pulls.listCommits': ({ repo, args }) => {
    const { base, head } = pullThread(repo, args.pull_number).pull;
    return listCommits(repo, [`${base.sha}..${head.sha}`]).reverse();
  },

  'repos.listPullRequestsAssociatedWithCommit': ({ repo, args }) => {
    const sha = repo.commitOf(args.commit_sha);
    const holds = ({ base, head }: Pull): boolean =>
      repo.git.run(['rev-list', `${base.sha}..${head.sha}`]).includes(sha);
    return allPulls(repo).filter((pull) => pull.merge_commit_sha === sha || holds(pull));
  },
} satisfies Operations;
