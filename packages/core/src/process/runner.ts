import { statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { TroikaError, ValidationError } from '../validation/index.ts';
import type { Command, Exit, Runner, RunnerOptions, RunOptions } from './command.ts';
import { DirectLauncher } from './direct-launcher.ts';
import { findProgram, programNotFound } from './find-program.ts';
import type { Launched, Launcher } from './launcher.ts';
import { endGroup, hasLiveMember, signalGroup } from './process-groups.ts';
import { ShellPool } from './shell-pool.ts';

/** Nobody is there to page, edit or type a password, and output should arrive as it is printed. */
const UNATTENDED: NodeJS.ProcessEnv = {
  PAGER: 'cat',
  MANPAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  // Lets a merge or an amend keep the message that git proposes.
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  GH_PROMPT_DISABLED: '1',
  SSH_ASKPASS_REQUIRE: 'never',
  PYTHONUNBUFFERED: '1',
};

/** Time for a daemon, such as Gradle's, to leave the group before the rest of it is ended. */
const DETACH_GRACE_MS = 250;
const HELPER_EXIT_MS = 30;

/** What a shell exits with when it cannot enter the folder, or find or run the program. */
const CANNOT_START = [126, 127];

function refuseNul({ argv, env = {} }: Command): void {
  if (argv.some((word) => word.includes('\0')) || Object.values(env).some((value) => value.includes('\0'))) {
    throw new ValidationError('A command cannot be given a NUL character in an argument or a variable.');
  }
}

function checkStartable({ argv, cwd, env }: Command, baseEnv: NodeJS.ProcessEnv): void {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TroikaError('FOLDER_NOT_FOUND', `The working directory ${cwd} is not a folder.`);
  }
  const [program = ''] = argv;
  const lookupEnv = env?.PATH === undefined ? baseEnv : env;
  if (!findProgram(program, cwd, lookupEnv)) throw programNotFound(program, cwd, lookupEnv);
}

/** A helper process often exits a moment after its parent, and is no leftover. */
async function hasLeftovers(leader: number): Promise<boolean> {
  if (!signalGroup(leader, 0)) return false;
  await delay(HELPER_EXIT_MS);
  return hasLiveMember(leader);
}

async function supervise(
  { leader, exited, dispose }: Launched,
  { signal, keepLeftovers }: RunOptions,
  canLeave: boolean,
): Promise<Exit> {
  let ending: Promise<void> | undefined;
  const end = (): void => {
    ending = endGroup(leader);
  };
  if (signal?.aborted) end();
  signal?.addEventListener('abort', end);
  const exit = await exited;
  signal?.removeEventListener('abort', end);
  if (ending) await ending;

  const leftovers = !ending && canLeave && (await hasLeftovers(leader));
  // At once: if this process died after the caller had heard of success, the watchdog would still end them.
  if (keepLeftovers && exit.code === 0) dispose();
  else if (leftovers) setTimeout(() => void endGroup(leader).then(dispose), DETACH_GRACE_MS).unref();
  // After the caller has had its answer.
  else setImmediate(dispose);
  return { ...exit, leftovers };
}

export function createRunner(options: RunnerOptions = {}): Runner {
  const { warm = 0, wrapper = [], direct = process.platform === 'win32' } = options;
  const env = { ...(options.env ?? process.env), ...UNATTENDED };
  const launcher: Launcher = direct ? new DirectLauncher(wrapper, env) : new ShellPool(warm, wrapper, env);
  // Windows has no groups to look into, and Linux's sandbox takes all of its processes with it.
  const canLeave = process.platform !== 'win32' && !(process.platform === 'linux' && wrapper.length > 0);
  return {
    async run(command: Command, options: RunOptions): Promise<Exit> {
      options.signal?.throwIfAborted();
      refuseNul(command);
      if (direct) checkStartable(command, env);
      const exit = await supervise(await launcher.launch(command, options.onOutput), options, canLeave);
      // A shell makes these checks anyway, so they are repeated only to explain its failure.
      if (CANNOT_START.includes(exit.code ?? 0)) checkStartable(command, env);
      return exit;
    },
    close: () => launcher.close(),
  };
}

/** `exit 1` or `signal SIGKILL`. */
export function describeExit({ code, signal }: Pick<Exit, 'code' | 'signal'>): string {
  return code === null ? `signal ${signal}` : `exit ${code}`;
}
