import { plural } from '@troika-mcp/core/jobs';
import pLimit from 'p-limit';
import type { RunState } from '../journal/tables.ts';
import { reportError } from '../logs/report-error.ts';
import { runPipeline } from '../pipeline/pipeline.ts';
import { setStatus } from '../progress/status-label.ts';
import type { RunRequest } from '../run/choose-run.ts';
import type { Settled } from '../run/open-run.ts';
import type { Run, Situation } from '../run/run.ts';
import { bullets } from '../text/inert-text.ts';
import { passedOn, whereToLook } from './create-pull.ts';
import type { CallContext, Result } from './operation.ts';
import { type Outcome, resultOfAll, stoppedBy } from './run-outcome.ts';
import { stagePull } from './stage-pull.ts';
import { refuseSettled, withRun } from './with-run.ts';

const ISSUES_AT_ONCE = 3;

async function settled(situation: Settled): Promise<Outcome> {
  const { pull, session } = situation;
  if (pull.state !== 'merged') refuseSettled(situation);
  if (!session.dryRun) await setStatus(situation, 'done');
  return {
    ok: true,
    data: { status: 'merged', pr_number: pull.number, pr_url: pull.url },
    text: `${pull.url} is merged.`,
  };
}

async function work(run: Run): Promise<[Outcome, RunState]> {
  const { pull } = run.situation;
  if (pull && run.brief.purpose === 'inspect') {
    const passed = passedOn(pull);
    const data = { status: 'waiting_for_review' as const, passed, pr_number: pull.number, pr_url: pull.url };
    return [{ ok: passed !== false, data, text: `${pull.url} has no unanswered review comments.` }, 'inspected'];
  }
  const ending = await runPipeline(run);
  const { tokens } = run.record;
  if (ending.kind === 'needs_answers') {
    const { questions } = ending;
    const text = `Answer these on the issue, then run again:\n${bullets(questions)}`;
    return [{ ok: false, data: { status: ending.kind, questions, tokens }, text }, ending.kind];
  }
  if (ending.kind === 'unchanged') {
    const { explanation } = ending;
    const data = { status: ending.kind, explanation, pr_number: pull?.number, pr_url: pull?.url, tokens };
    return [{ ok: false, data, text: explanation }, run.session.dryRun ? 'paused' : ending.kind];
  }
  const { dryRun, clone } = run.session;
  const { passed, quality_score, test_coverage, not_measured } = ending.review;
  const { pr_number, pr_url, title, reviewers, text_path } = ending.published;
  const repairs = ending.change.round;
  const data = {
    status: dryRun ? ('dry_run' as const) : ('published' as const),
    ...{ passed, pr_number, pr_url, title, reviewers, quality_score, test_coverage, not_measured, repairs, tokens },
    ...{ branch: run.brief.branch, clone: clone.gitDir, text_path },
  };
  const verdict = `Review ${passed ? 'passed' : 'did not pass'}: ${quality_score}/100, after ${plural(repairs, 'repair')}.`;
  const text = `${title}\n${verdict}\n${pr_url ?? whereToLook(run, text_path)}`;
  return [{ ok: passed, data, text }, dryRun ? 'paused' : 'published'];
}

/** The first five agents, and whether the repository has a staging for the sixth. */
export function runToPull(request: RunRequest, context: CallContext): Promise<Outcome & { hasStaging: boolean }> {
  const having = ({ base }: Situation, outcome: Outcome): Outcome & { hasStaging: boolean } => ({
    ...outcome,
    hasStaging: base.config.environments.staging !== undefined,
  });
  return withRun(
    context,
    { ...request, rereads: true },
    {
      needsSandbox: true,
      work: (run) => work(run).then(([outcome, state]) => [having(run.situation, outcome), state]),
      settled: async (situation) => having(situation, await settled(situation)),
    },
  );
}

export async function runIssue(request: RunRequest, context: CallContext): Promise<Outcome> {
  const { hasStaging, ok, data, text } = await runToPull(request, context);
  if (!hasStaging || request.dryRun || typeof data.pr_number !== 'number') return { ok, data, text };
  const staging = await stagePull(data.pr_number, context);
  return { ok: ok && staging.ok, data: { ...data, deployment: staging.data }, text: `${text}\n${staging.text}` };
}

/** The whole pipeline on each issue. One that stops does not stop the others. */
export async function runIssues(requests: readonly RunRequest[], context: CallContext): Promise<Result> {
  const runs = await pLimit(ISSUES_AT_ONCE).map(requests, async (request) => {
    const outcome = await runIssue(request, context).catch(async (caught: unknown): Promise<Outcome> => {
      if (!context.signal.aborted) await reportError(caught, { issue: request.issue });
      return stoppedBy(caught);
    });
    return { issue: request.issue, ...outcome };
  });
  context.signal.throwIfAborted();
  return resultOfAll(runs);
}
