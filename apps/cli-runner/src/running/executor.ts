import { rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { JobContext, Outcome } from '@troika-mcp/core/jobs';
import { type Arguments, type Invocation, invocationOf, type Leaf } from '@troika-mcp/core/mtdf';
import { commandLine, describeExit, type Exit, privateFolder } from '@troika-mcp/core/process';
import { errnoOf, messageOf, TroikaError } from '@troika-mcp/core/validation';
import { Availability } from './availability.ts';
import type { Runners } from './runners.ts';

const LEFTOVERS =
  'It left processes running, which were ended. For a server, run it in the foreground with timeout_seconds 0.';

/** The verdict rests on the exit status alone, never on what was printed. */
function outcomeOf(exit: Exit): Outcome {
  return {
    ok: exit.code === 0,
    verdict: describeExit(exit),
    exitCode: exit.signal ? 128 + constants.signals[exit.signal] : (exit.code ?? undefined),
    note: exit.leftovers ? LEFTOVERS : undefined,
  };
}

/** Plans and runs single commands in one workspace. */
export class Executor {
  readonly workspace: string;
  readonly #runners: Runners;
  readonly #availability: Availability;
  readonly #debug: boolean;
  #filesPlanned = 0;

  constructor(workspace: string, runners: Runners, debug: boolean) {
    this.workspace = workspace;
    this.#runners = runners;
    this.#availability = new Availability(workspace);
    this.#debug = debug;
  }

  plan(leaf: Leaf, args: Arguments): Invocation {
    return invocationOf(leaf, args, this.workspace, () => join(privateFolder(), `value-${++this.#filesPlanned}`));
  }

  checkAvailable(leaf: Leaf, cwd: string, signal: AbortSignal): Promise<void> {
    return this.#availability.check(leaf, cwd, this.#runners.for(leaf.definition), signal);
  }

  async run(
    leaf: Leaf,
    { argv, cwd, inputFile, files }: Invocation,
    job: Pick<JobContext, 'id' | 'signal' | 'write'>,
  ): Promise<Outcome> {
    const { definition, installInstructions } = leaf;
    if (leaf.probes.length > 0) await this.checkAvailable(leaf, cwd, job.signal);
    try {
      for (const [path, content] of files) writeFileSync(path, content, { mode: 0o600 });
      if (this.#debug) console.error(`${job.id} in ${cwd}: ${commandLine(argv)}`);
      const command = { argv, cwd, inputFile, env: definition.env };
      const exit = await this.#runners.for(definition).run(command, { signal: job.signal, onOutput: job.write });
      if (this.#debug) console.error(`${job.id}: ${describeExit(exit)}`);
      return outcomeOf(exit);
    } catch (error) {
      if (errnoOf(error) !== 'PROGRAM_NOT_FOUND' || installInstructions === undefined) throw error;
      throw new TroikaError('PROGRAM_NOT_FOUND', messageOf(error), { next: installInstructions });
    } finally {
      for (const path of files.keys()) rmSync(path, { force: true });
    }
  }
}
