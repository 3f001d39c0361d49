import { formatDuration } from '@troika-mcp/core/jobs';
import { messageOf, TroikaError } from '@troika-mcp/core/validation';
import { requireBranchName } from '../agents/pr/branch-name.ts';
import { chooseSandbox } from '../confinement/sandbox-choice.ts';
import { escalations } from '../escalation/escalations.ts';
import { Journal } from '../journal/journal.ts';
import { issueLease, Lease } from '../journal/lease.ts';
import type { RunState } from '../journal/tables.ts';
import { runLog } from '../logs/run-log.ts';
import { logLine, narration } from '../progress/narration.ts';
import { progressComment } from '../progress/progress-comment.ts';
import { statusLabel } from '../progress/status-label.ts';
import { roomPosts } from '../room/room-posts.ts';
import type { Brief } from '../run/brief.ts';
import { hasCode, type RunRequest } from '../run/choose-run.ts';
import type { Observer } from '../run/events.ts';
import { failureOf } from '../run/failure.ts';
import { openRun, type Settled } from '../run/open-run.ts';
import { pruneRuns } from '../run/retention.ts';
import { Run } from '../run/run.ts';
import { findTarget, openSession } from '../run/session.ts';
import { requireKey } from '../settings/environment.ts';
import type { CallContext } from './operation.ts';

export interface RunWork<Result> {
  /** Whether it runs the repository's code. */
  needsSandbox: boolean;
  /** Gives its result, and the state in which it leaves the run. */
  work(run: Run): Promise<[Result, RunState]>;
  /** For an issue whose pull request is merged or closed. By default that is refused. */
  settled?(settled: Settled): Promise<Result>;
}

export function observersOf(run: Run, { say, room }: CallContext): Observer[] {
  const showsOnGitHub = !run.session.dryRun && ['implement', 'revise'].includes(run.brief.purpose);
  const reporters = [narration(say), runLog(), escalations(run), ...(room ? [roomPosts(room)] : [])];
  return [...reporters, ...(showsOnGitHub ? [progressComment(), statusLabel] : [])];
}

export function sayingPauses({ say }: CallContext, number: number): (error: unknown, pauseMs: number) => void {
  return (error, pauseMs) =>
    say(logLine(`#${number} trying again in ${formatDuration(pauseMs)}: ${messageOf(error)}`), true);
}

export function refuseSettled({ pull, issue }: Settled): never {
  throw new TroikaError('PULL_CLOSED', `Pull request #${pull.number} for issue #${issue.number} is ${pull.state}.`, {
    next: 'Pass restart to begin again.',
  });
}

export async function perform<Result>(run: Run, work: RunWork<Result>['work']): Promise<Result> {
  const { signal } = run.session;
  const isInspection = run.brief.purpose === 'inspect';
  try {
    const [result, state] = await work(run);
    await run.end(isInspection ? 'inspected' : state);
    return result;
  } catch (error) {
    const failure = failureOf(signal.aborted ? signal.reason : error);
    // A run that has lost its journal cannot record this, and the cause matters more. Without its lease it says nothing.
    if (failure.code !== 'LEASE_LOST') await run.end(isInspection ? 'inspected' : 'stopped', failure).catch(() => {});
    const next = hasCode(run.record)
      ? `The work is kept in ${run.folder}, and running again goes on from it.`
      : undefined;
    throw new TroikaError(failure.code, failure.message, { next, cause: error });
  }
}

/** Does some work on an issue's run while holding its lease. What would fail later for want of a setting fails first. */
export async function withRun<Result>(
  context: CallContext,
  request: RunRequest,
  job: RunWork<Result>,
): Promise<Result> {
  requireKey('GITHUB_TOKEN');
  requireKey('ANTHROPIC_API_KEY');
  if (request.branch !== undefined) requireBranchName(request.branch);
  if (job.needsSandbox) await chooseSandbox();
  const target = await findTarget(context.workspace);
  const onPause = sayingPauses(context, request.issue);

  const lease = context.lease ?? (await Lease.take(await context.store(), issueLease(target.key, request.issue)));
  const { signal, folder } = context;
  try {
    const session = await openSession({ target, lease, dryRun: request.dryRun, signal, onPause, folder });
    const run = await openRun(session, new Journal<Brief>(lease, target.key, request.issue), request);
    if (!(run instanceof Run)) return await (job.settled ?? refuseSettled)(run);
    run.observers.push(...observersOf(run, context));
    await pruneRuns(run, lease.store);
    return await perform(run, job.work);
  } finally {
    if (!context.lease) await lease.release();
  }
}
