import { join } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { performTask, taskName, type Workshop } from '../agents/codegen/codegen-agent.ts';
import { systemPrompt } from '../agents/codegen/prompt.ts';
import { isProtected } from '../agents/codegen/protected-paths.ts';
import { type Assignment, assignWork, type Reviewed } from '../agents/coordinator/decisions.ts';
import { dispatch, type Merged } from '../agents/coordinator/dispatch.ts';
import { issueTrailer } from '../agents/pr/push-branch.ts';
import { filesAt } from '../git/commit-files.ts';
import { describeChecks } from '../review/index.ts';
import type { Change } from '../run/results.ts';
import type { Run } from '../run/run.ts';
import { inertLine, paragraphs } from '../text/inert-text.ts';
import { plan, requestFor } from './plan.ts';

const SUBJECT_LIMIT = 72;

/** Where untrusted code may keep its dependencies, and what it may not see. */
export function surroundingsOf({ session }: Run): Pick<Workshop, 'cacheFolder' | 'hidden'> {
  const { checkout } = session.target;
  return { cacheFolder: join(session.folder, 'cache'), hidden: checkout ? [checkout] : [] };
}

async function workshopFor(run: Run): Promise<Workshop> {
  const { clone } = run.session;
  const { baseCommit } = run.brief;
  const checks = await describeChecks(clone, baseCommit, run.config.checks);
  const system = await systemPrompt(filesAt(clone, baseCommit), checks, requestFor(run));
  return { clone, baseCommit, folder: run.folder, system, ...surroundingsOf(run) };
}

/** Each round ends as one commit on the run's start, so that what a repair removed, such as a secret, is in no history. */
async function squash(run: Run, { round, from }: Assignment, { head, summaries }: Merged): Promise<Change> {
  const { clone } = run.session;
  const { startCommit, issue, purpose } = run.brief;
  const paths = await clone.changedPaths(startCommit, head);
  if (paths.length === 0)
    throw new TroikaError('NO_CHANGE', 'The tasks undid each other.', { next: 'Restart the run.' });
  const earlier = from === startCommit ? [] : (run.saved('change')?.notes ?? []);
  const notes = [...earlier, ...summaries.map(([, summary]) => summary)];
  const subject = purpose === 'revise' ? 'Address review comments' : inertLine(issue.title, SUBJECT_LIMIT);
  const message = paragraphs(
    subject || `Resolve issue ${issue.number}`,
    ...notes.map((note) => `- ${inertLine(note)}`),
    issueTrailer(issue.number),
  );
  const commit = await clone.commit(await clone.treeOf(head), [startCommit], message);
  await clone.setRef(`refs/agentic/${issue.number}/runs/${run.record.id}`, commit);
  return { round, commit, notes, protectedPaths: paths.filter(isProtected) };
}

/** One round of coding: the first, or a repair after a review that `failed`. */
export async function writeCode(run: Run, failed?: Reviewed): Promise<Change> {
  const assignment = assignWork(await plan(run), run.brief.startCommit, failed);
  const { round, from, tasks } = assignment;
  return run.step('codegen', round === 0 ? 'code' : `repair ${round}`, async (agent) => {
    const workshop = await workshopFor(run);
    const start = await run.remember(`merged:${round}`, async () => ({ head: from, summaries: [] }));
    const merged = await dispatch(tasks, start, {
      clone: workshop.clone,
      parallelTasks: run.config.limits.parallelTasks,
      work: (attempt) =>
        run.remember(`task:${taskName(assignment, attempt)}`, async () => {
          if (attempt.clash) agent.log('info', `${attempt.task.id}: redone after a conflict`);
          await run.emit({ type: 'task', id: attempt.task.id, state: 'started' });
          return performTask(agent, workshop, assignment, attempt);
        }),
      async onMerged(progress, { id }) {
        await run.save(`merged:${round}`, progress);
        await run.emit({ type: 'task', id, state: 'merged' });
      },
    });
    agent.recordMetric('tasks', tasks.length);
    return run.save('change', await squash(run, assignment, merged));
  });
}
