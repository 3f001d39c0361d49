import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { tempFolder } from '@troika-mcp/testkit';
import type { Stage } from '../stage/stage.ts';

/** An `agentic-orchestrator worker` with a state folder and a clone of its own, as on another machine. */
export class Worker {
  /** What it has logged. */
  readonly events: Record<string, unknown>[] = [];
  readonly exited: Promise<number | null>;
  readonly #process: ChildProcess;
  readonly #ready: Promise<void>;

  /** Resolves once it takes runs. */
  static async start(stage: Stage, flags: string[] = [], state: string = tempFolder()): Promise<Worker> {
    const worker = new Worker(stage, flags, state);
    await worker.#ready;
    return worker;
  }

  private constructor(stage: Stage, flags: string[], state: string) {
    const { args, env } = stage.launch(['worker', ...flags], { XDG_STATE_HOME: state });
    const child = spawn(process.execPath, args, { cwd: tempFolder(), env: { ...process.env, ...env } });
    this.#process = child;
    this.exited = once(child, 'close').then(([code]) => code);
    this.#ready = new Promise((resolve, reject) => {
      createInterface({ input: child.stderr }).on('line', (line) => {
        this.events.push(line.startsWith('{') ? JSON.parse(line) : { line });
        if (this.logged('worker-ready').length > 0) resolve();
      });
      void this.exited.then(() => reject(new Error(`The worker ended: ${JSON.stringify(this.events)}`)));
    });
  }

  logged(event: string): Record<string, unknown>[] {
    return this.events.filter((entry) => entry.event === event);
  }

  /** The issues that it has taken, in order. */
  get taken(): unknown[] {
    return this.logged('run-taken').map(({ issue }) => issue);
  }

  signal(name: NodeJS.Signals): void {
    this.#process.kill(name);
  }

  end(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }
}
