import { type Analysis, analyzeIssue } from '../agents/issue/issue-agent.ts';
import { labelSet } from '../agents/issue/label-set.ts';
import type { Label } from '../github/labels.ts';
import type { Run } from '../run/run.ts';

/** One label of each family. A status that the issue already has is kept. */
export function labelsFor(
  { config, situation }: Run,
  analysis: Analysis,
): [status: Label, priority: Label, impact: Label] {
  const { status, priority, impact } = labelSet(config.labels);
  const current = Object.values(status).findLast((label) => situation.labels.has(label));
  return [current ?? status.todo, priority[analysis.priority], impact[analysis.impact]];
}

export async function analyze(run: Run): Promise<Analysis> {
  const { issue, labels } = run.situation;
  const analysis =
    run.saved('analysis') ??
    (await run.step('issue', 'analyze', async (agent) =>
      run.save('analysis', await analyzeIssue(agent, run.brief.issue, issue.labels)),
    ));
  // Before the labels, by which a machine with no journal takes the analysis and its escalations as done.
  await run.emit({ type: 'analysed', analysis });
  // Once only, so that a resumed run does not undo a person's correction.
  if (!run.session.dryRun && !run.saved('labelled')) {
    const all = Object.values(labelSet(run.config.labels)).flatMap((family) => Object.values<Label>(family));
    await labels.set(labelsFor(run, analysis), all);
    await run.save('labelled', true);
  }
  return analysis;
}
