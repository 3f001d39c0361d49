import { type Call, listed, matches, type Operations } from '../operation.ts';
import type { Issue, Thread } from '../records.ts';
import { checkLength, checkText } from '../refusal.ts';
import { now } from '../repository.ts';
import { findLabel, record, resolveLabels, setLabels } from './labels.ts';

const TITLE_LIMIT = 256;

interface Edit {
  title?: string | number | null;
  body?: string | null;
  state?: Issue['state'];
}

export function openThread({ repo, user }: Call, kind: 'issues' | 'pull', { title, body }: Edit): Thread {
  checkText('Issue', 'title', title, TITLE_LIMIT);
  checkLength('Issue', 'body', body);
  const number = repo.threads.length + 1;
  const issue: Issue = {
    ...repo.authored(user, `${kind}/${number}`),
    number,
    title: String(title),
    body: body || null,
    state: 'open',
    closed_at: null,
    labels: [],
    assignees: [],
    comments: 0,
  };
  const thread = { issue, comments: [], events: [], reviews: [], reviewComments: [] };
  repo.threads.push(thread);
  return thread;
}

export function editThread(call: Call, thread: Thread, edit: Edit): void {
  const { issue } = thread;
  const { title = issue.title, body = issue.body, state = issue.state } = edit;
  if (issue.user !== call.user) call.repo.require(call.user, 'triage');
  checkText('Issue', 'title', title, TITLE_LIMIT);
  checkLength('Issue', 'body', body);
  if (state !== issue.state) {
    issue.closed_at = state === 'closed' ? now() : null;
    record(call, thread, state === 'closed' ? 'closed' : 'reopened');
  }
  Object.assign(issue, { title: String(title), body: body || null, state, updated_at: now() });
}

export function inState(issue: Pick<Issue, 'state'>, state = 'open'): boolean {
  return state === 'all' || issue.state === state;
}

export const issueOperations = {
  'issues.create': (call) => {
    // Labels from someone who may not set them are dropped without a word.
    const labels = call.repo.can(call.user.login, 'write') ? resolveLabels(call.repo, call.args.labels) : [];
    const thread = openThread(call, 'issues', call.args);
    if (labels.length > 0) setLabels(call, thread, labels);
    return thread.issue;
  },

  'issues.get': ({ repo, args }) => repo.thread(args.issue_number).issue,

  'issues.update': (call) => {
    const thread = call.repo.thread(call.args.issue_number);
    editThread(call, thread, call.args);
    if (call.args.labels) setLabels(call, thread, resolveLabels(call.repo, call.args.labels));
    return thread.issue;
  },

  'issues.listForRepo': ({ repo, args }) => {
    const issues = repo.threads
      .map(({ issue }) => issue)
      .filter((issue) => inState(issue, args.state) && matches(args.creator, issue.user?.login))
      .filter((issue) => (args.labels?.split(',') ?? []).every((name) => findLabel(issue.labels, name)));
    return listed(issues, args, 'desc');
  },

  'issues.addAssignees': ({ repo, user, args }) => {
    repo.require(user, 'triage');
    const { issue } = repo.thread(args.issue_number);
    const added = (args.assignees ?? []).filter((login) => repo.can(login, 'read')).map((login) => repo.user(login));
    issue.assignees = [...new Set([...issue.assignees, ...added])];
    return issue;
  },

  'issues.listEvents': ({ repo, args }) => repo.thread(args.issue_number).events,
} satisfies Operations;
