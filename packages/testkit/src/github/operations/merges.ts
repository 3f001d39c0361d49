import type { Operations } from '../operation.ts';
import { Refusal } from '../refusal.ts';
import { now } from '../repository.ts';
import { editThread } from './issues.ts';
import { record } from './labels.ts';
import { pullThread } from './pulls.ts';

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;

export const mergeOperations = {
  'pulls.merge': (call) => {
    const { repo, user, args } = call;
    repo.require(user, 'write');
    const thread = pullThread(repo, args.pull_number);
    const { issue, pull } = thread;
    if (pull.draft) throw new Refusal(405, 'Pull Request is still a draft');
    if (args.merge_method === 'rebase') throw new Refusal(405, 'Rebase merges are not allowed on this repository.');
    if (args.sha && args.sha !== pull.head.sha) throw new Refusal(409, 'Head branch was modified.');
    const tree = issue.state === 'open' && repo.git.mergedTree(pull.base.sha, pull.head.sha);
    if (!tree) throw new Refusal(405, 'Pull Request is not mergeable');
    const messages = repo.git.run(['log', '--format=%B', `${pull.base.sha}..${pull.head.sha}`]);
    const parents = args.merge_method === 'squash' ? [pull.base.sha] : [pull.base.sha, pull.head.sha];
    const message = `${issue.title} (#${issue.number})`;
    const sha = repo.git.commit(`refs/heads/${pull.base.ref}`, { tree, parents, message, author: user.login });
    Object.assign(pull, { merged_at: now(), merge_commit_sha: sha });
    record(call, thread, 'merged');
    editThread(call, thread, { state: 'closed' });
    if (pull.base.ref === repo.defaultBranch) {
      for (const [, number] of `${issue.body}\n${messages}`.matchAll(CLOSING_KEYWORD)) {
        const closed = repo.threads[Number(number) - 1];
        if (closed) editThread(call, closed, { state: 'closed' });
      }
    }
    return { sha, merged: true, message: 'Pull Request successfully merged' };
  },
} satisfies Operations;
