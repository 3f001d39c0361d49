import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BaseAgent } from '../agents/agent.ts';
import { describeChange } from '../agents/pr/describe-change.ts';
import { askForReview, openOrUpdate, ownersOf, type Proposal } from '../agents/pr/pr-agent.ts';
import { pullBody, pullTitle, titleOf } from '../agents/pr/pull-text.ts';
import { pushBranch, requireNoSecrets } from '../agents/pr/push-branch.ts';
import { removeWorktree } from '../clone/worktree.ts';
import { filesAt } from '../git/commit-files.ts';
import { commentOnce } from '../github/comments.ts';
import { readDiff } from '../review/index.ts';
import type { ReviewOutput } from '../review/review-output.ts';
import type { Change } from '../run/results.ts';
import type { Run } from '../run/run.ts';
import { bullets, inertMarkdown, paragraphs } from '../text/inert-text.ts';
import { changeFolder } from './current-change.ts';
import { requestFor } from './plan.ts';

const ANSWER_LIMIT = 4000;

export interface Published {
  /** Both are null in a dry run. */
  pr_number: number | null;
  pr_url: string | null;
  title: string;
  body: string;
  reviewers: string[];
  release_notes: string[];
  /** The file that holds the title and the body. */
  text_path: string;
}

/** Tells the reviewers what became of their comments. Its marker keeps any later run from answering them again. */
export async function answerFeedback(run: Run, heading: string, notes: readonly string[]): Promise<void> {
  const { pull, feedback } = run.brief;
  if (!pull || feedback.length === 0 || run.session.dryRun) return;
  const text = paragraphs(heading, bullets(notes.map((note) => inertMarkdown(note, ANSWER_LIMIT))));
  await commentOnce(run.session, pull, { kind: 'answer', data: { feedback: feedback.map(({ id }) => id) }, text });
}

async function propose(
  run: Run,
  agent: BaseAgent,
  change: Change,
  review: ReviewOutput,
): Promise<Proposal & { releaseNotes: string[] }> {
  const { issue, base, baseCommit, branch } = run.brief;
  const { commit, notes } = change;
  const files = await readDiff(run.session.clone, baseCommit, commit);
  const description = await run.remember(`description:${commit}`, () =>
    describeChange(agent, { request: requestFor(run), notes, files }),
  );
  const title = pullTitle(titleOf(description), review.passed);
  const body = pullBody(
    issue.number,
    description,
    review,
    files.map(({ path }) => path),
  );
  return { branch, base, commit, title, body, review, files, releaseNotes: description.release_notes };
}

/** Pushes the change and opens or updates its draft. Every write can be repeated, so a resumed run does them all again. */
export function publish(run: Run, change: Change, review: ReviewOutput): Promise<Published> {
  const { session, brief, situation } = run;
  const push = { issue: brief.issue.number, branch: brief.branch, start: brief.startCommit, commit: change.commit };
  const base = filesAt(session.clone, situation.base.tip);
  return run.step('pr', 'publish', async (agent) => {
    await requireNoSecrets(session.clone, push);
    const proposal = await propose(run, agent, change, review);
    const { title, body, files, releaseNotes } = proposal;
    const text = { body, release_notes: releaseNotes, text_path: join(run.folder, 'pull-request.md') };
    await mkdir(run.folder, { recursive: true });
    await writeFile(text.text_path, `# ${title}\n\n${body}`);
    if (session.dryRun)
      return { pr_number: null, pr_url: null, title, reviewers: await ownersOf(base, files), ...text };

    agent.log('info', `pushing ${brief.branch}`);
    await pushBranch(session.clone, session.remote, { ...push, isRevision: brief.pull !== undefined });
    const pull = await openOrUpdate(session, proposal, situation.pull);
    await run.save('pull', { number: pull.number, url: pull.url });
    const reviewers = await askForReview(session, proposal, pull, base);
    await answerFeedback(run, `The review comments are addressed in ${change.commit}.`, change.notes);
    await removeWorktree(changeFolder(run));
    return { pr_number: pull.number, pr_url: pull.url, title: pull.title, reviewers, ...text };
  });
}
