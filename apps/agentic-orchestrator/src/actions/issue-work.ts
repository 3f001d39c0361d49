import { TroikaError } from '@troika-mcp/core/validation';
import { getIssue } from '../github/issues.ts';
import { IssueLabels } from '../github/labels.ts';
import { issueLease, Lease } from '../journal/lease.ts';
import { analyzeIssue } from '../operations/analyze-issue.ts';
import type { CallContext } from '../operations/operation.ts';
import { runToPull } from '../operations/run-issues.ts';
import { setStatus } from '../progress/status-label.ts';
import { openSession } from '../run/session.ts';
import type { Part } from './job-report.ts';
import type { Route, Scene } from './route.ts';

type Task = NonNullable<Route['work']>['task'];

/** It needs neither a model nor a sandbox. */
async function finish({ session: { target }, base }: Scene, number: number, context: CallContext): Promise<void> {
  const lease = await Lease.take(await context.store(), issueLease(target.key, number));
  try {
    const { github } = await openSession({ target, lease, signal: context.signal });
    const issue = await getIssue(github, number);
    await setStatus({ issue, labels: new IssueLabels(github, issue), base, pull: undefined }, 'done');
  } finally {
    await lease.release();
  }
}

/** It never deploys: the job that runs generated code has no environment's secrets. */
export async function workOn(
  scene: Scene,
  task: Task,
  issue: number,
  context: CallContext,
): Promise<Omit<Part, 'title'>> {
  if (task === 'analyze') return analyzeIssue({ issue }, context);
  if (task === 'finish') {
    await finish(scene, issue, context);
    return { ok: true, data: { status: 'merged' }, text: `#${issue} is done.` };
  }
  // A restart applies only while the pull request is closed, so a job that is run again does not restart twice.
  return runToPull({ issue }, context).catch((error: unknown) => {
    if (!(error instanceof TroikaError) || error.code !== 'PULL_CLOSED') throw error;
    if (task === 'restart') return runToPull({ issue, restart: true }, context);
    throw new TroikaError(error.code, error.message, { next: 'Comment "/agentic restart" to begin again.' });
  });
}
