import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createRunner, describeExit, privateFolder } from '@troika-mcp/core/process';
import { findSandbox } from '@troika-mcp/core/sandbox';
import { messageOf } from '@troika-mcp/core/validation';

const HELP_SECONDS = 15;
const HELP_BYTES = 256 * 1024;

/** Plain English text, on lines that are seldom wrapped. */
const PLAIN_HELP = { NO_COLOR: '1', TERM: 'dumb', COLUMNS: '200', LANGUAGE: 'en', LC_ALL: 'C.UTF-8' };

export interface Answer {
  text: string;
  /** How the command ended, unless with success. */
  failure?: string;
}

export type Ask = (argv: readonly string[]) => Promise<Answer>;

export interface HelpRunner {
  ask: Ask;
  isConfined: boolean;
  /** Why there is no sandbox, though one was wanted. */
  sandboxFailure: string | undefined;
  close(): void;
}

export type Confinement = 'required' | 'if-possible' | 'none';

/** Runs requests for help. In the sandbox, a program that takes one for an order can write nothing and has no network. */
export async function openHelpRunner(cwd: string, confinement: Confinement): Promise<HelpRunner> {
  const temporary = mkdtempSync(join(privateFolder(), 'help-'));
  let wrapper: string[] = [];
  let sandboxFailure: string | undefined;
  try {
    const sandbox = confinement === 'none' ? undefined : await findSandbox();
    wrapper = sandbox?.wrapper({ writable: [temporary], readable: 'everything', network: false }) ?? [];
  } catch (error) {
    if (confinement === 'required') throw error;
    sandboxFailure = messageOf(error);
  }
  const runner = createRunner({ wrapper, env: { ...process.env, ...PLAIN_HELP, TMPDIR: temporary } });

  const ask: Ask = async (argv) => {
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(`no end within ${HELP_SECONDS} s`), HELP_SECONDS * 1000);
    const output = Buffer.alloc(HELP_BYTES);
    let size = 0;
    const onOutput = (chunk: Buffer): void => {
      if (size + chunk.length > HELP_BYTES) stop.abort(`more than ${HELP_BYTES / 1024} KB of output`);
      size += chunk.copy(output, size);
    };
    const exit = await runner.run({ argv, cwd }, { signal: stop.signal, onOutput }).finally(() => clearTimeout(timer));
    if (stop.signal.aborted) return { text: '', failure: stop.signal.reason };
    return { text: output.toString('utf8', 0, size), ...(exit.code !== 0 && { failure: describeExit(exit) }) };
  };
  return { ask, isConfined: wrapper.length > 0, sandboxFailure, close: () => runner.close() };
}
