import type { Command } from './command.ts';
import type { Launched, Launcher } from './launcher.ts';
import { WaitingShell } from './waiting-shell.ts';

/** Keeps the first shells out of the way of the client's handshake. */
const FIRST_FILL_MS = 100;
/** Forking Node stalls it for longer than a quick command runs, so that waits for a quiet moment. */
const REFILL_MS = 3;

/** Pays for the fork before a command is asked for, so that a call costs little more than an `exec`. */
export class ShellPool implements Launcher {
  readonly #start: () => WaitingShell;
  readonly #waiting: WaitingShell[] = [];
  #size: number;
  #refill: NodeJS.Timeout | undefined;

  constructor(size: number, wrapper: readonly string[], env: NodeJS.ProcessEnv) {
    this.#size = size;
    this.#start = () => new WaitingShell(wrapper, env);
    // Counted from the end of start-up, however long that takes.
    setImmediate(() => this.#refillAfter(FIRST_FILL_MS)).unref();
  }

  launch(command: Command, onOutput: (chunk: Buffer) => void): Promise<Launched> {
    const launched = this.#take().become(command, onOutput);
    // With no quiet moment in sight, the next best time is while this command runs. A sandbox needs the head start.
    if (this.#waiting.length < this.#size / 4) setImmediate(() => this.#addShell());
    // A fork makes each of Node's pages fault at its next write, so several are made at one time.
    if (this.#waiting.length <= this.#size / 4) this.#refillAfter(REFILL_MS);
    return launched;
  }

  close(): void {
    this.#size = 0;
    clearTimeout(this.#refill);
    for (const shell of this.#waiting.splice(0)) shell.dispose();
  }

  #take(): WaitingShell {
    for (let shell = this.#waiting.shift(); shell; shell = this.#waiting.shift()) {
      if (shell.isAlive) return shell;
      shell.dispose();
    }
    return this.#start();
  }

  #refillAfter(delayMs: number): void {
    clearTimeout(this.#refill);
    if (this.#waiting.length >= this.#size) return;
    this.#refill = setTimeout(() => this.#addShell() && this.#refillAfter(0), delayMs).unref();
  }

  #addShell(): boolean {
    try {
      return this.#waiting.length < this.#size && this.#waiting.push(this.#start()) > 0;
    } catch {
      // The next command starts its own shell, and its caller hears what is wrong.
      return false;
    }
  }
}
