import { TroikaError, ValidationError } from '@troika-mcp/core/validation';
import { cleanBody, type IssueText, readIssueText } from '../agents/issue/issue-text.ts';
import { branchFor, requireBranchName } from '../agents/pr/branch-name.ts';
import { listComments } from '../github/comments.ts';
import { unansweredFeedback } from '../github/feedback.ts';
import { getIssue } from '../github/issues.ts';
import { IssueLabels } from '../github/labels.ts';
import { marked } from '../github/markers.ts';
import { getPull, openPullFor, type Pull } from '../github/pulls.ts';
import type { Journal, RunRecord } from '../journal/journal.ts';
import type { Brief } from './brief.ts';
import { canResume, hasCode, isUnfinished, type RunRequest, requireSame } from './choose-run.ts';
import type { Results } from './results.ts';
import { Run, type Situation } from './run.ts';
import { fetchBase, type Session } from './session.ts';

/** An issue whose pull request is out of the agents' hands: merged, or closed without a merge. */
export interface Settled extends Situation {
  session: Session;
  pull: Pull;
}

/** The pull request that the journal or the progress comment names: it may be closed, or have lost its marker. */
async function recordedPull(
  session: Session,
  issue: number,
  last: RunRecord<Brief> | undefined,
): Promise<Pull | undefined> {
  const { github, people } = session;
  const fromComment = async (): Promise<unknown> =>
    (await marked(people, await listComments(github, issue), 'progress'))[0]?.marker.pull;
  const number = (await fromComment()) ?? (last?.results.get('pull') as Results['pull'] | undefined)?.number;
  return typeof number === 'number' ? getPull(github, number) : undefined;
}

async function briefFor(
  session: Session,
  situation: Situation,
  request: RunRequest,
  issue: IssueText,
  head: string | undefined,
): Promise<Brief> {
  const { base, pull } = situation;
  const common = { issue, base: base.branch, feedback: [] };
  if (!pull || !head) {
    const branch = branchFor(issue.number, issue.title);
    return { ...common, purpose: 'implement', baseCommit: base.tip, startCommit: base.tip, branch };
  }
  const said = await unansweredFeedback(session.github, session.people, pull.number);
  const feedback = said.map((item) => ({
    ...item,
    text: cleanBody(item.text),
    replyTo: item.replyTo && cleanBody(item.replyTo),
  }));
  return {
    ...common,
    purpose: request.restart ? 'implement' : feedback.length > 0 ? 'revise' : 'inspect',
    feedback,
    baseCommit: await session.clone.git(['merge-base', base.tip, head]),
    startCommit: head,
    branch: pull.branch,
    pull: pull.number,
  };
}

/** Another clone may have begun the run, and a branch may since have been forced past its start. */
async function gatherCommits({ clone, remote, commits }: Session, { id, brief }: RunRecord<Brief>): Promise<void> {
  if (!commits) return;
  for (const commit of new Set([brief.baseCommit, brief.startCommit])) {
    if ((await clone.find(commit)) || (await remote.fetchCommit(commit))) continue;
    throw new TroikaError('NO_BASE', `The run builds on ${commit}, which GitHub no longer has.`, {
      next: 'Pass restart.',
    });
  }
  await commits.restore(id);
}

/** Takes up the issue's unfinished run, or starts one. What was done elsewhere is read from GitHub. */
export async function openRun(session: Session, journal: Journal<Brief>, request: RunRequest): Promise<Run | Settled> {
  const { github, people, remote } = session;
  const number = request.issue;
  const [issue, openPull, last] = await Promise.all([
    getIssue(github, number),
    openPullFor(github, people, number),
    journal.takeOver(),
  ]);
  const known = openPull ?? (issue.commentCount > 0 || last ? await recordedPull(session, number, last) : undefined);
  const pull = known?.state === 'open' && known.isLocal ? known : undefined;
  const unfinished = isUnfinished(last) ? last : undefined;
  if (pull) {
    requireSame('base', request.base, pull.base, pull.number);
    requireSame('branch', request.branch, pull.branch, pull.number);
  }

  const overrides = { title: request.title ?? issue.title, body: request.body ?? issue.body };
  const [base, head, text] = await Promise.all([
    fetchBase(session, pull?.base ?? request.base ?? unfinished?.brief.base ?? session.defaultBranch, number),
    pull && remote.fetch(pull.branch, `refs/agentic/${number}/head`),
    readIssueText(github, people, { ...issue, ...overrides }),
  ]);
  const situation: Situation = { issue, labels: new IssueLabels(github, issue), base, pull };
  const resumed = issue.isOpen && unfinished && canResume(unfinished, request, text, head) ? unfinished : undefined;
  if (known && !pull && !resumed && !request.restart) return { ...situation, session, pull: known };
  if (!issue.isOpen) throw new TroikaError('ISSUE_CLOSED', `Issue #${number} is closed.`, { next: 'Reopen it first.' });

  const brief = resumed?.brief ?? (await briefFor(session, situation, request, text, head));
  // A plan may wait for days. Its code should still start from the newest base.
  if (resumed && !pull && !hasCode(resumed)) Object.assign(brief, { baseCommit: base.tip, startCommit: base.tip });
  brief.branch = pull?.branch ?? request.branch ?? brief.branch;
  brief.priority ??= request.priority;
  requireBranchName(brief.branch);
  if ([base.branch, session.defaultBranch].includes(brief.branch)) {
    throw new ValidationError(`${brief.branch} is a base branch.`, 'Pass another branch_name.');
  }

  if (resumed) await gatherCommits(session, resumed);
  if (unfinished && !resumed) await journal.updateRun({ ...unfinished, state: 'superseded' });
  if (resumed) await journal.updateRun({ ...resumed, state: 'running' });
  return new Run(
    session,
    situation,
    journal,
    resumed ? { ...resumed, state: 'running' } : await journal.startRun(brief),
  );
}
