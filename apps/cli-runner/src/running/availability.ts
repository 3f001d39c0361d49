import { resolve } from 'node:path';
import { type Leaf, type Probe, withPreferredProgram } from '@troika-mcp/core/mtdf';
import { commandLine, describeExit, OutputDigest, type Runner, renderTail } from '@troika-mcp/core/process';
import { messageOf, TroikaError } from '@troika-mcp/core/validation';

const SHOWN_OUTPUT = 600;

/** Runs availability checks at a tool's first use. A failure is not remembered: the user may install the program. */
export class Availability {
  readonly #workspace: string;
  readonly #passed = new Set<string>();

  constructor(workspace: string) {
    this.#workspace = workspace;
  }

  async check(leaf: Leaf, cwd: string, runner: Runner, signal: AbortSignal): Promise<void> {
    for (const declared of leaf.probes) {
      const probe = {
        ...declared,
        argv: withPreferredProgram(leaf, declared.argv, { cwd, workspace: this.#workspace }),
      };
      const key = JSON.stringify([probe, leaf.definition.env]);
      if (this.#passed.has(key)) continue;
      const failure = await this.#failureOf(probe, leaf, cwd, runner, signal).catch(messageOf);
      if (failure !== undefined) {
        const next = probe.installInstructions ?? leaf.installInstructions;
        throw new TroikaError('TOOL_UNAVAILABLE', `${leaf.name} is not available. ${failure}`, {
          next: next && `\n${next}`,
        });
      }
      this.#passed.add(key);
    }
  }

  async #failureOf(
    { argv, folder, successCodes }: Probe,
    leaf: Leaf,
    cwd: string,
    runner: Runner,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const output = new OutputDigest();
    const command = {
      argv,
      cwd: folder === undefined ? cwd : resolve(this.#workspace, folder),
      env: leaf.definition.env,
    };
    const exit = await runner.run(command, { signal, onOutput: (chunk) => output.write(chunk) });
    if (exit.code !== null && successCodes.includes(exit.code)) return undefined;
    return `Its check, ${commandLine(argv)}, ended with ${describeExit(exit)}.\n${renderTail(output.digest, SHOWN_OUTPUT)}`.trim();
  }
}
