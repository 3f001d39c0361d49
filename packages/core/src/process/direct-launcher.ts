import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from './command.ts';
import type { Launched, Launcher } from './launcher.ts';
import { releaseGroup, watchGroup } from './watchdog.ts';

/** How long output may trail the exit before the pipes count as held by a straggler. */
const TRAILING_OUTPUT_MS = 100;

/** Starts each command with execa, which also knows how to run Windows' `.cmd` files safely. */
export class DirectLauncher implements Launcher {
  readonly #wrapper: readonly string[];
  readonly #env: NodeJS.ProcessEnv;

  constructor(wrapper: readonly string[], env: NodeJS.ProcessEnv) {
    this.#wrapper = wrapper;
    this.#env = env;
  }

  async launch({ argv, cwd, env, inputFile }: Command, onOutput: (chunk: Buffer) => void): Promise<Launched> {
    const { execa } = await import('execa');
    const [program = '', ...args] = [...this.#wrapper, ...argv];
    const child = execa(program, args, {
      cwd,
      env: { ...this.#env, PWD: cwd, ...env },
      extendEnv: false,
      stdin: inputFile === undefined ? 'ignore' : { file: inputFile },
      detached: process.platform !== 'win32',
      buffer: false,
      reject: false,
    });
    const leader = child.pid;
    if (leader === undefined) throw await child;
    watchGroup(leader);

    const streams = [child.stdout, child.stderr];
    for (const stream of streams) stream.on('data', onOutput);
    const exited = once(child, 'exit').then(async ([code, signal]) => {
      // The extra turn reads what arrived while a busy event loop let the timer run out.
      await Promise.race([child, delay(TRAILING_OUTPUT_MS).then(() => new Promise(setImmediate))]);
      for (const stream of streams) stream.off('data', onOutput);
      return { code, signal };
    });
    const dispose = (): void => {
      for (const stream of streams) stream.destroy();
      releaseGroup(leader);
    };
    return { leader, exited, dispose };
  }

  close(): void {}
}
