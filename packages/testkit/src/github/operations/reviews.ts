import { changedFiles, hunkAround } from '../diff.ts';
import { type Call, listed, type Operations } from '../operation.ts';
import type { Review, ReviewComment } from '../records.ts';
import { checkLength, checkText, found, Refusal } from '../refusal.ts';
import { now } from '../repository.ts';
import { type PullThread, pullThread } from './pulls.ts';

const STATES = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' } as const;

export interface InlineComment {
  path: string;
  body: string;
  line?: number;
  start_line?: number;
  side?: string;
}

interface Submission {
  event?: keyof typeof STATES;
  body?: string;
  commit_id?: string;
  comments?: InlineComment[];
}

function unprocessable(reason: string): Refusal {
  return new Refusal(422, 'Unprocessable Entity', [reason]);
}

function submit({ repo, user }: Call, thread: PullThread, submission: Submission): Review {
  const { issue, pull } = thread;
  const { event, body = '', commit_id = pull.head.sha, comments = [] } = submission;
  checkLength('PullRequestReview', 'body', body);
  if (issue.user === user && event && event !== 'COMMENT') {
    throw unprocessable(`Can not ${event === 'APPROVE' ? 'approve' : 'request changes on'} your own pull request`);
  }
  if (
    !repo.git
      .run(['rev-list', `${pull.base.sha}..${pull.head.sha}`])
      .split('\n')
      .includes(commit_id)
  ) {
    throw unprocessable('The commitOID is not part of the pull request');
  }
  const { created_at, updated_at: _, ...authored } = repo.authored(user, `pull/${issue.number}#pullrequestreview-{id}`);
  const state = event ? STATES[event] : 'PENDING';
  const review: Review = { ...authored, body, state, commit_id, submitted_at: event && created_at };
  const files = comments.length > 0 ? changedFiles(repo.git, `${pull.base.sha}...${commit_id}`) : [];
  // One comment that cannot be placed loses the whole review.
  const placed = comments.map(({ path, body, line = 0, start_line, side = 'RIGHT' }): ReviewComment => {
    checkText('PullRequestReviewComment', 'body', body);
    const file = files.find(({ filename }) => filename === path);
    if (!file) throw unprocessable('Path could not be resolved');
    const hunk = start_line !== line && hunkAround(file.patch ?? '', side, start_line ?? line, line);
    if (!hunk) throw unprocessable('Line could not be resolved');
    const place = { path, line, original_line: line, start_line, side, diff_hunk: hunk, commit_id };
    const author = repo.authored(user, `pull/${issue.number}#discussion_r{id}`);
    return { ...author, ...place, body, pull_request_review_id: review.id };
  });
  thread.reviews.push(review);
  thread.reviewComments.push(...placed);
  pull.requested_reviewers = pull.requested_reviewers.filter((reviewer) => reviewer !== user);
  issue.updated_at = now();
  return review;
}

/** A reply brings an empty review of its own. */
function reply(call: Call, thread: PullThread, id: number, body: string): ReviewComment {
  const parent = found(thread.reviewComments.find((comment) => comment.id === id));
  checkText('PullRequestReviewComment', 'body', body);
  const comment = {
    ...parent,
    ...call.repo.authored(call.user, `pull/${thread.issue.number}#discussion_r{id}`),
    body,
    in_reply_to_id: parent.in_reply_to_id ?? id,
    pull_request_review_id: submit(call, thread, { event: 'COMMENT' }).id,
  };
  thread.reviewComments.push(comment);
  return comment;
}

export const reviewOperations = {
  'pulls.createReview': (call) => {
    const { pull_number, event, body, comments } = call.args;
    if (event && event !== 'APPROVE' && !body && !comments?.length) throw unprocessable('Review body is required');
    return submit(call, pullThread(call.repo, pull_number), call.args);
  },

  'pulls.listReviews': ({ repo, user, args }) =>
    pullThread(repo, args.pull_number).reviews.filter((review) => review.state !== 'PENDING' || review.user === user),

  'pulls.dismissReview': ({ repo, user, args }) => {
    repo.require(user, 'write');
    const review = found(pullThread(repo, args.pull_number).reviews.find(({ id }) => id === args.review_id));
    return Object.assign(review, { state: 'DISMISSED' });
  },

  'pulls.listReviewComments': ({ repo, args }) => listed(pullThread(repo, args.pull_number).reviewComments, args),

  'pulls.createReviewComment': (call) => {
    const { args } = call;
    const thread = pullThread(call.repo, args.pull_number);
    if (args.in_reply_to) return reply(call, thread, args.in_reply_to, args.body);
    submit(call, thread, { event: 'COMMENT', commit_id: args.commit_id, comments: [args] });
    return thread.reviewComments.at(-1);
  },

  'pulls.createReplyForReviewComment': (call) =>
    reply(call, pullThread(call.repo, call.args.pull_number), call.args.comment_id, call.args.body),
} satisfies Operations;
