import { listed, type Operations } from '../operation.ts';
import type { Comment } from '../records.ts';
import { checkText, found } from '../refusal.ts';
import { now, type Repository } from '../repository.ts';

function findComment(repo: Repository, id: number): Comment {
  return found(repo.threads.flatMap(({ comments }) => comments).find((comment) => comment.id === id));
}

export const commentOperations = {
  'issues.listComments': ({ repo, args }) => listed(repo.thread(args.issue_number).comments, args),

  'issues.getComment': ({ repo, args }) => findComment(repo, args.comment_id),

  'issues.createComment': ({ repo, user, args }) => {
    const { issue, comments } = repo.thread(args.issue_number);
    checkText('IssueComment', 'body', args.body);
    const comment = {
      ...repo.authored(user, `issues/${issue.number}#issuecomment-{id}`),
      issue_url: `${repo.apiUrl}/issues/${issue.number}`,
      body: args.body,
    };
    Object.assign(issue, { comments: comments.push(comment), updated_at: now() });
    return comment;
  },

  'issues.updateComment': ({ repo, user, args }) => {
    const comment = findComment(repo, args.comment_id);
    if (comment.user !== user) repo.require(user, 'write');
    checkText('IssueComment', 'body', args.body);
    return Object.assign(comment, { body: args.body, updated_at: now() });
  },

  'issues.deleteComment': ({ repo, user, args }) => {
    const comment = findComment(repo, args.comment_id);
    if (comment.user !== user) repo.require(user, 'write');
    for (const thread of repo.threads) {
      thread.comments = thread.comments.filter((other) => other !== comment);
      thread.issue.comments = thread.comments.length;
    }
  },
} satisfies Operations;
