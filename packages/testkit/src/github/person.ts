import type { Changes } from './bare-repository.ts';
import type { OperationName } from './operations/index.ts';
import { forkRef, pullThread } from './operations/pulls.ts';
import type { InlineComment } from './operations/reviews.ts';
import type { Comment, Issue, Pull, Review, ReviewComment } from './records.ts';
import type { Repository } from './repository.ts';
import { perform } from './rest.ts';

export interface CommitOptions {
  /** Starts from the default branch when it is new. */
  branch?: string;
  message?: string;
  /** Commits to the person's own fork, from which a pull request's head is `LOGIN:BRANCH`. */
  fork?: boolean;
}

/** Someone at GitHub's web pages: bound by the API's rules, but outside the request log and the injected faults. */
export class Person {
  readonly login: string;
  readonly #repo: Repository;

  constructor(repo: Repository, login: string) {
    this.#repo = repo;
    this.login = login;
  }

  /** Any operation, with Octokit's arguments less `owner` and `repo`. A refusal is thrown. */
  call<Result = unknown>(name: OperationName, args: Record<string, unknown> = {}): Result {
    const repo = this.#repo;
    return perform(name, { repo, user: repo.user(this.login), args, page: (items) => items }) as Result;
  }

  /** Gives the stored issue itself, so `issue.user = null` deletes its author's account. */
  openIssue(issue: { title: string; body?: string | null; labels?: string[] }): Issue {
    return this.call('issues.create', issue);
  }

  comment(number: number, body: string): Comment {
    return this.call('issues.createComment', { issue_number: number, body });
  }

  label(number: number, ...labels: string[]): void {
    this.call('issues.addLabels', { issue_number: number, labels });
  }

  /** Gives the new commit's id. */
  commit(changes: Changes, options: CommitOptions = {}): string {
    const { git, defaultBranch } = this.#repo;
    const { branch = defaultBranch, message = 'Change files', fork } = options;
    const ref = fork ? forkRef(this.login, branch) : `refs/heads/${branch}`;
    const parent = git.sha(ref) ?? git.sha(defaultBranch);
    const parents = parent ? [parent] : [];
    return git.commit(ref, { tree: git.tree(parent, changes), parents, message, author: this.login });
  }

  openPull(pull: { head: string; base?: string; title?: string; body?: string; draft?: boolean }): Pull {
    return this.call('pulls.create', { base: this.#repo.defaultBranch, title: pull.head, ...pull });
  }

  review(
    number: number,
    review: { event?: 'COMMENT' | 'REQUEST_CHANGES' | 'APPROVE'; body?: string; comments?: InlineComment[] },
  ): Review {
    return this.call('pulls.createReview', { pull_number: number, event: 'COMMENT', ...review });
  }

  /** Approves the head commit of the moment. */
  approve(number: number): Review {
    return this.review(number, { event: 'APPROVE' });
  }

  reply(number: number, commentId: number, body: string): ReviewComment {
    return this.call('pulls.createReplyForReviewComment', { pull_number: number, comment_id: commentId, body });
  }

  /** Marks a draft as ready, merges it, and gives the id of the new commit on its base. */
  merge(number: number, method: 'merge' | 'squash' = 'merge'): string {
    this.#repo.require(this.#repo.user(this.login), 'write');
    pullThread(this.#repo, number).pull.draft = false;
    return this.call<{ sha: string }>('pulls.merge', { pull_number: number, merge_method: method }).sha;
  }
}
