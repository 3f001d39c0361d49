export interface Command {
  /** The program and its arguments. No shell interprets them. */
  argv: readonly string[];
  cwd: string;
  /** Added to the runner's environment, for this command alone. */
  env?: Readonly<Record<string, string>> | undefined;
  /** The file that becomes standard input. Without one, the command reads EOF. */
  inputFile?: string | undefined;
}

export interface RunOptions {
  /** Aborting ends the command and all that it started: TERM, then KILL. */
  signal?: AbortSignal | undefined;
  /** Gets stdout and stderr as one stream. The buffer is reused: copy what you keep. */
  onOutput(chunk: Buffer): void;
  /** What a command that succeeds leaves running outlives it, and this process. It must not write to the output. */
  keepLeftovers?: boolean | undefined;
}

export interface Exit {
  /** Null when a signal ended the command. */
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Whether the command left processes behind in its group. They are ended, unless kept. */
  leftovers: boolean;
}

/** Runs each command in a process group of its own, which does not outlive this process. */
export interface Runner {
  /** Rejects only if the command could not be started, as with `PROGRAM_NOT_FOUND`. */
  run(command: Command, options: RunOptions): Promise<Exit>;
  close(): void;
}

export interface RunnerOptions {
  /** The whole environment of every command. The default is this process's. */
  env?: NodeJS.ProcessEnv;
  /** How many shells wait ready for a command. The default, 0, starts each on demand. */
  warm?: number;
  /** Words put before the shell that starts each command, such as a sandbox's. */
  wrapper?: readonly string[];
  /** Starts commands without a shell. The default where there is no POSIX shell. */
  direct?: boolean;
}
