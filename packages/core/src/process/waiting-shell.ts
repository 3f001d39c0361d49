import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Command } from './command.ts';
import type { Launched } from './launcher.ts';
import { OutputPipe } from './output-pipe.ts';
import { launchScript, SHELL } from './shell-script.ts';
import { releaseGroup, watchGroup } from './watchdog.ts';

/** A shell with its own pipe and process group, which replaces itself with one command and is never reused. */
export class WaitingShell {
  readonly #pipe = new OutputPipe();
  readonly #child: ChildProcess;
  readonly #exited: Launched['exited'];

  constructor(wrapper: readonly string[], env: NodeJS.ProcessEnv) {
    const [program = SHELL, ...args] = [...wrapper, SHELL, '-s'];
    const { writeEnd } = this.#pipe;
    try {
      this.#child = spawn(program, args, { stdio: ['pipe', writeEnd, writeEnd], env, cwd: '/', detached: true });
    } catch (error) {
      this.#pipe.close();
      throw error;
    }
    if (this.#child.pid !== undefined) watchGroup(this.#child.pid);
    this.#exited = once(this.#child, 'exit').then(([code, signal]) => {
      this.#pipe.drain();
      return { code, signal };
    });
    // A failure to start is reported to whoever uses this shell, if anyone does.
    this.#exited.catch(() => {});
    this.#child.unref();
    (this.#child.stdin as Socket | null)?.on('error', () => {}).unref();
  }

  get isAlive(): boolean {
    return this.#child.pid !== undefined && this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async become(command: Command, onOutput: (chunk: Buffer) => void): Promise<Launched> {
    if (this.#child.pid === undefined) await this.#exited.finally(() => this.dispose());
    this.#pipe.onOutput = onOutput;
    this.#child.stdin?.write(launchScript(command));
    this.#child.ref();
    return { leader: this.#child.pid as number, exited: this.#exited, dispose: () => this.dispose() };
  }

  /** A shell that is still waiting reads EOF and exits. */
  dispose(): void {
    this.#child.stdin?.destroy();
    this.#pipe.close();
    if (this.#child.pid !== undefined) releaseGroup(this.#child.pid);
  }
}
