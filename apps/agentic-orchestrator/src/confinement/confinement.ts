import { randomUUID } from 'node:crypto';
import { mkdir, realpath, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createRunner, OutputDigest, renderDigest } from '@troika-mcp/core/process';
import { type Sandbox, systemPaths } from '@troika-mcp/core/sandbox';
import { type NetworkAccess, networkAccess } from './network-access.ts';
import { chooseSandbox } from './sandbox-choice.ts';
import { removeFolder, temporaryFolder } from './temporary-folder.ts';
import { findToolchains } from './toolchains.ts';

export interface ConfineOptions {
  /** Never shown, even if it lies in a system folder: the user's checkout. */
  hidden?: readonly string[] | undefined;
  readable?: readonly string[] | undefined;
}

export interface ConfinedOptions {
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
  /** For installs and audits only. */
  network?: boolean | undefined;
  env?: Readonly<Record<string, string>> | undefined;
  writable?: readonly string[] | undefined;
  /** The command is stopped once it has written more bytes than this. */
  outputLimit?: number | undefined;
  /** Gets all of the output, in whole lines without colours. */
  onText?: ((text: string) => void) | undefined;
}

export interface Ran {
  /** Null when a signal or a limit ended the command. */
  code: number | null;
  timedOut: boolean;
  wroteTooMuch: boolean;
  /** Shortened to its head, errors and tail. */
  output: string;
  seconds: number;
}

const DEFAULT_TIMEOUT_MS = 600_000;
const OUTPUT_BUDGET = 6000;
const INHERITED = /^(LANG|LC_\w+|TZ)$/;
/** Global npm settings, which may hold a token. */
const SYSTEM_SECRETS = ['/usr/etc/npmrc', '/usr/local/etc/npmrc'];

const QUIET: Record<string, string> = {
  CI: 'true',
  NO_COLOR: '1',
  npm_config_update_notifier: 'false',
  // Otherwise pnpm would try to install, without a network, before it runs a script.
  pnpm_config_verify_deps_before_run: 'false',
  pnpm_config_pm_on_fail: 'ignore',
};

/** Runs commands on untrusted code in one folder, with none of the user's variables, files or network. */
export class Confinement {
  readonly folder: string;
  readonly hidden: readonly string[];
  /** The commands' home and temporary folder. They can write it, so trust nothing in it. */
  readonly scratch: string;
  readonly #root: string;
  readonly #sandbox: Sandbox | undefined;
  readonly #readable: Set<string>;
  readonly #searchPath: string[];
  readonly #env: NodeJS.ProcessEnv;
  #network: Promise<NetworkAccess> | undefined;

  constructor(folder: string, root: string, sandbox: Sandbox | undefined, options: ConfineOptions) {
    this.folder = folder;
    this.hidden = options.hidden ?? [];
    this.scratch = join(root, 'home');
    this.#root = root;
    this.#sandbox = sandbox;
    const toolchains = findToolchains(this.hidden);
    this.#readable = new Set([...systemPaths(), ...toolchains.readable, ...(options.readable ?? [])]);
    this.#searchPath = toolchains.searchPath;
    this.#env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      ...toolchains.env,
      ...QUIET,
      HOME: this.scratch,
      TMPDIR: this.scratch,
    };
  }

  allowReading(paths: Iterable<string>): void {
    for (const path of paths) this.#readable.add(path);
  }

  /** Runs a line of shell. A failure or a time-out is a result; only cancelling rejects. */
  async run(line: string, options: ConfinedOptions = {}): Promise<Ran> {
    const { signal, network = false, outputLimit = Infinity, onText } = options;
    if (network) this.#network ??= networkAccess(this.#root);
    const access = network ? await this.#network : undefined;
    const wrapper = this.#sandbox?.wrapper({
      writable: [this.folder, this.scratch, ...(options.writable ?? [])],
      readable: [...this.#readable, ...(access?.readable ?? [])],
      hidden: [homedir(), ...SYSTEM_SECRETS, ...this.hidden].filter((path) => path !== '/'),
      network,
    });
    // With the network at hand, no dependency may stand in for `npm`.
    const PATH = this.#searchPath
      .toSpliced(network ? Infinity : 0, 0, join(this.folder, 'node_modules/.bin'))
      .join(delimiter);
    const runner = createRunner({ env: { ...this.#env, PATH, ...access?.env, ...options.env }, wrapper });
    const deadline = AbortSignal.timeout(Math.ceil(options.timeoutMs ?? DEFAULT_TIMEOUT_MS));
    const flood = new AbortController();
    let written = 0;
    const digest = new OutputDigest();
    const started = performance.now();
    try {
      const onOutput = (chunk: Buffer): void => {
        written += chunk.length;
        if (written > outputLimit) flood.abort();
        if (flood.signal.aborted) return;
        const text = digest.write(chunk);
        onText?.(text);
      };
      const { code } = await runner.run(
        { argv: ['/bin/sh', '-c', line], cwd: this.folder },
        { signal: AbortSignal.any([deadline, flood.signal, ...(signal ? [signal] : [])]), onOutput },
      );
      signal?.throwIfAborted();
      const seconds = (performance.now() - started) / 1000;
      const lastLine = digest.end();
      onText?.(lastLine);
      const [timedOut, wroteTooMuch] = [deadline.aborted, flood.signal.aborted];
      return {
        code: timedOut || wroteTooMuch ? null : code,
        timedOut,
        wroteTooMuch,
        output: renderDigest(digest.digest, OUTPUT_BUDGET).text,
        seconds,
      };
    } finally {
      runner.close();
    }
  }

  async emptyScratch(): Promise<void> {
    // Moved first, since not all that a command leaves can be deleted.
    const old = join(this.#root, randomUUID());
    await rename(this.scratch, old);
    await Promise.all([mkdir(this.scratch), removeFolder(old)]);
  }

  close(): Promise<void> {
    return removeFolder(this.#root);
  }
}

/** Rejects with `NO_SANDBOX` where there is no sandbox and the user has not waived it. */
export async function confine(folder: string, options: ConfineOptions = {}): Promise<Confinement> {
  const sandbox = await chooseSandbox();
  const confinement = new Confinement(await realpath(folder), await temporaryFolder(), sandbox, options);
  await mkdir(confinement.scratch);
  return confinement;
}

export function describeEnd({ code, timedOut, seconds }: Ran): string {
  if (timedOut) return `timed out after ${Math.round(seconds)} s`;
  return code === null ? 'was killed' : `exited with ${code}`;
}
