import { expect, onTestFinished } from 'vitest';
import { isConfined, Stage, type StageOptions } from './stage.ts';

if (!isConfined && !process.env.CI)
  console.warn('No sandbox was found: these tests waive it with AGENTIC_SANDBOX=none.');

/** Lets one test file run others in different surroundings. */
export const everyStage: { prepare?(stage: Stage): Promise<void> } = {};

/** A stage that is closed with its test, which fails if GitHub or the model would have refused a request. */
export async function setUp(options?: StageOptions) {
  const stage = await Stage.start(options);
  onTestFinished(async () => {
    await stage.close();
    expect([...stage.github.problems, ...stage.model.problems]).toEqual([]);
  });
  await everyStage.prepare?.(stage);
  return stage;
}

/** A command's JSON result, with its exit status as `exit`. */
export async function command(stage: Stage, args: string[], env?: NodeJS.ProcessEnv) {
  const { status, stdout, stderr } = await stage.cli([...args, '--json'], env);
  if (!stdout) throw new Error(`No result (${status}): ${stderr}`);
  return { exit: status, ...JSON.parse(stdout) };
}

/** The outcome of `run 1`. */
export async function run(stage: Stage, flags: string[] = [], env?: NodeJS.ProcessEnv) {
  const { exit, runs } = await command(stage, ['run', '1', ...flags], env);
  return { exit, ...runs[0] };
}

export { finished } from './finished.ts';
