import type { Command, Exit } from './command.ts';

export interface Launched {
  /** The command's process id, which is also its group's. */
  leader: number;
  /** Resolves once the command has exited and its output has been passed on. */
  exited: Promise<Pick<Exit, 'code' | 'signal'>>;
  /** Frees what it held, once its group is gone. */
  dispose(): void;
}

/** One way of starting commands, each in a watched process group. */
export interface Launcher {
  launch(command: Command, onOutput: (chunk: Buffer) => void): Promise<Launched>;
  close(): void;
}
