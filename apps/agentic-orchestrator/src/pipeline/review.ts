import type { BaseAgent } from '../agents/agent.ts';
import { readChange } from '../agents/review/review-agent.ts';
import { addModelReview, readDiff, reviewChange, targetFilter } from '../review/index.ts';
import type { ReviewOutput } from '../review/review-output.ts';
import type { Change } from '../run/results.ts';
import type { Run } from '../run/run.ts';
import { digestOf } from '../text/digest.ts';
import { changeFolder, checkOutChange } from './current-change.ts';
import { requestFor } from './plan.ts';
import { surroundingsOf } from './write-code.ts';

/** A review stands for as long as its commit, its checks and its scope are the same. */
function subjectOf(run: Run, { commit }: Change, targetFiles?: string[]): string {
  return `${commit}:${digestOf([run.config.checks, targetFiles])}`;
}

export function savedReview(run: Run, change: Change): ReviewOutput | undefined {
  return run.saved(`review:${subjectOf(run, change)}`);
}

function runChecks(run: Run, agent: BaseAgent, change: Change, targetFiles?: string[]): Promise<ReviewOutput> {
  return run.remember(`measured:${subjectOf(run, change, targetFiles)}`, async () => {
    const { output } = await reviewChange({
      worktree: await checkOutChange(run, change),
      base: run.brief.baseCommit,
      checks: run.config.checks,
      ...surroundingsOf(run),
      targetFiles,
      signal: agent.signal,
      onProgress: (message) => agent.log('info', message),
    });
    return output;
  });
}

/** The checks alone. A later review does not run them again. */
export async function measure(run: Run, change: Change): Promise<ReviewOutput> {
  const saved = run.saved(`measured:${subjectOf(run, change)}`);
  const output = saved ?? (await run.step('review', 'checks', (agent) => runChecks(run, agent, change)));
  await run.emit({ type: 'measured', review: output });
  return output;
}

export async function review(run: Run, change: Change, targetFiles?: string[]): Promise<ReviewOutput> {
  const name = `review:${subjectOf(run, change, targetFiles)}` as const;
  const output =
    run.saved(name) ??
    (await run.step('review', 'review', async (agent) => {
      const measured = await runChecks(run, agent, change, targetFiles);
      const changed = await readDiff(run.session.clone, run.brief.baseCommit, change.commit);
      const isTarget = targetFilter(changeFolder(run), targetFiles);
      const files = changed.filter(({ path }) => isTarget(path));
      agent.log('info', 'reading the diff');
      const opinion = await readChange(agent, { request: requestFor(run), files, measured });
      const reviewed = addModelReview(measured, opinion);
      agent.recordMetric('quality_score', reviewed.quality_score);
      return run.save(name, reviewed);
    }));
  await run.emit({ type: 'reviewed', review: output });
  return output;
}
