import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration, type JobContext, type Outcome } from '@troika-mcp/core/jobs';
import { parseArguments } from '@troika-mcp/core/mcp';
import { type Arguments, type Leaf, type Step, stepTarget, type Toolset, workingFolder } from '@troika-mcp/core/mtdf';
import { commandLine } from '@troika-mcp/core/process';
import { formatError } from '@troika-mcp/core/validation';
import { inputOf } from './arguments.ts';
import type { Executor } from './executor.ts';

/** One command of a sequence, with nested sequences unrolled. */
export interface PlannedStep {
  leaf: Leaf;
  args: Arguments;
  /** Its own step and those around it, any of which may skip it. */
  conditions: Step[];
  delayMs: number;
}

/** Validates every step's arguments before any runs. The caller's arguments go to each step that takes them. */
export function unroll(sequence: Leaf, given: Arguments, toolset: Toolset, around: Step[] = []): PlannedStep[] {
  const { timeout_seconds: _wholeJob, ...shared } = given;
  return (sequence.sequence ?? []).flatMap((step, index) => {
    const leaf = toolset.get(stepTarget(step)) as Leaf;
    const input = inputOf(leaf);
    const inherited = Object.entries(shared).filter(([name]) => Object.hasOwn(input.shape, name));
    const args = parseArguments({ name: leaf.name, input }, { ...Object.fromEntries(inherited), ...step.args });
    const conditions = [...around, step];
    const steps = leaf.sequence ? unroll(leaf, args, toolset, conditions) : [{ leaf, args, conditions, delayMs: 0 }];
    return steps.map((each, inner) => (inner === 0 && index > 0 ? { ...each, delayMs: sequence.stepDelayMs } : each));
  });
}

function reasonToSkip(
  { skip_if_file_exists: present, skip_if_file_missing: missing }: Step,
  cwd: string,
): string | undefined {
  if (present !== undefined && existsSync(resolve(cwd, present))) return `${present} exists`;
  if (missing !== undefined && !existsSync(resolve(cwd, missing))) return `${missing} is missing`;
  return undefined;
}

async function runStep(
  { leaf, args, delayMs }: PlannedStep,
  label: string,
  executor: Executor,
  job: JobContext,
): Promise<Outcome> {
  const seconds = (args.timeout_seconds as number | undefined) ?? leaf.timeoutSeconds ?? 0;
  const startedAt = Date.now() + delayMs;
  const took = (verdict: string): string => `${verdict} in ${formatDuration(Math.max(0, Date.now() - startedAt))}`;
  const limit = new AbortController();
  const timer = seconds > 0 ? setTimeout(() => limit.abort(), delayMs + seconds * 1000) : undefined;
  try {
    await delay(delayMs, undefined, { signal: job.signal });
    // Planned only now, because an earlier step may have changed what its paths lead to.
    const invocation = executor.plan(leaf, args);
    job.progress(label);
    job.write(`== ${label}: ${commandLine(invocation.argv)}\n`);
    let endsLine = true;
    const write = (output: Buffer | string): void => {
      endsLine = output.at(-1) === 10;
      job.write(output);
    };
    const outcome = await executor.run(leaf, invocation, {
      id: job.id,
      write,
      signal: AbortSignal.any([job.signal, limit.signal]),
    });
    if (!endsLine) job.write('\n');
    if (limit.signal.aborted) return { ok: false, verdict: `timed out (limit ${seconds} s)`, exitCode: 124 };
    return { ...outcome, verdict: outcome.verdict, report: took(outcome.verdict) };
  } catch (error) {
    return {
      ok: false,
      verdict: job.signal.aborted ? 'stopped' : 'failed',
      note: job.signal.aborted ? undefined : formatError(error),
    };
  } finally {
    clearTimeout(timer);
  }
}

/** Runs the steps in order until one fails, and says what became of each. */
export async function runSequence(steps: PlannedStep[], executor: Executor, job: JobContext): Promise<Outcome> {
  const lines: string[] = [];
  // A nested sequence is judged once, before its first command can change the file that it looks at.
  const skipReasons = new Map<Step, string | undefined>();
  let failure: Outcome | undefined;
  for (const [index, step] of steps.entries()) {
    const label = `step ${index + 1} of ${steps.length}, ${step.leaf.name}`;
    const cwd = workingFolder(step.leaf, step.args, executor.workspace);
    for (const known of skipReasons.keys()) if (!step.conditions.includes(known)) skipReasons.delete(known);
    for (const each of step.conditions) if (!skipReasons.has(each)) skipReasons.set(each, reasonToSkip(each, cwd));
    const skip = [...skipReasons.values()].find(Boolean);
    if (failure || skip) {
      lines.push(`${label}: ${failure ? 'not run' : `skipped, ${skip}`}`);
      continue;
    }
    const outcome = await runStep(step, label, executor, job);
    lines.push([`${label}: ${outcome.report ?? outcome.verdict}`, outcome.note].filter(Boolean).join('. '));
    if (!outcome.ok)
      failure = { ok: false, verdict: `${outcome.verdict} at step ${index + 1}`, exitCode: outcome.exitCode };
  }
  return { ...(failure ?? { ok: true, verdict: 'exit 0' }), note: lines.join('\n') };
}
