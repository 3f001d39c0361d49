import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration, type JobContext, type Outcome, TIMED_OUT_STATUS } from '@troika-mcp/core/jobs';
import { workingFolder } from '@troika-mcp/core/mtdf';
import { commandLine } from '@troika-mcp/core/process';
import { formatError } from '@troika-mcp/core/validation';
import { timeoutFor } from '../arguments.ts';
import type { Executor } from '../executor.ts';
import { SkipRules } from './skip-rules.ts';
import type { PlannedStep } from './unroll.ts';

const NEWLINE = 10;

/** Runs one command under its own time-out, with a heading in the log. Its `report` is its line in the summary. */
async function runCommand(
  { leaf, args }: PlannedStep,
  label: string,
  executor: Executor,
  job: JobContext,
): Promise<Outcome> {
  // Planned only now, because an earlier step may have changed what its paths lead to.
  const invocation = executor.plan(leaf, args);
  const seconds = timeoutFor(leaf, args, 0);
  job.progress(label);
  job.write(`== ${label}: ${commandLine(invocation.argv)}\n`);

  let isMidLine = false;
  const write = (output: Buffer | string): void => {
    isMidLine = output.at(-1) !== NEWLINE;
    job.write(output);
  };
  const limit = new AbortController();
  const timer = seconds > 0 ? setTimeout(() => limit.abort(), seconds * 1000) : undefined;
  const signal = AbortSignal.any([job.signal, limit.signal]);
  const startedAt = Date.now();
  const outcome = await executor
    .run(leaf, invocation, { id: job.id, write, signal })
    .finally(() => clearTimeout(timer));
  if (isMidLine) job.write('\n');
  if (limit.signal.aborted) return { ok: false, verdict: `timed out (limit ${seconds} s)`, exitCode: TIMED_OUT_STATUS };
  return { ...outcome, report: `${outcome.verdict} in ${formatDuration(Date.now() - startedAt)}` };
}

/** Runs the steps in order until one fails, and says what became of each. */
export async function runSequence(steps: PlannedStep[], executor: Executor, job: JobContext): Promise<Outcome> {
  const skipRules = new SkipRules();
  const attempt = async (step: PlannedStep, label: string): Promise<Outcome> => {
    try {
      const reason = skipRules.reasonFor(step.conditions, workingFolder(step.leaf, step.args, executor.workspace));
      if (reason) return { ok: true, verdict: `skipped, ${reason}` };
      await delay(step.delayMs, undefined, { signal: job.signal });
      return await runCommand(step, label, executor, job);
    } catch (error) {
      return job.signal.aborted
        ? { ok: false, verdict: 'stopped' }
        : { ok: false, verdict: 'failed', note: formatError(error) };
    }
  };

  const summary: string[] = [];
  let result: Outcome = { ok: true, verdict: 'exit 0' };
  for (const [index, step] of steps.entries()) {
    const label = `step ${index + 1} of ${steps.length}, ${step.leaf.name}`;
    if (!result.ok) {
      summary.push(`${label}: not run`);
      continue;
    }
    const { ok, verdict, report = verdict, note, exitCode } = await attempt(step, label);
    summary.push(`${label}: ${report}${note ? `. ${note}` : ''}`);
    if (!ok) result = { ok, verdict: `${verdict} at step ${index + 1}`, exitCode };
  }
  return { ...result, note: summary.join('\n') };
}
