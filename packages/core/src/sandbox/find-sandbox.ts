import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findProgram } from '../process/index.ts';
import { messageOf, TroikaError } from '../validation/index.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { type SandboxPolicy, systemPaths } from './policy.ts';
import { seatbeltArguments } from './seatbelt.ts';

export interface Sandbox {
  name: 'bubblewrap' | 'sandbox-exec';
  /** The `wrapper` for a runner whose commands keep to `policy`. */
  wrapper(policy: SandboxPolicy): string[];
}

const INSTALL = 'Install bubblewrap: `apt install bubblewrap`, `dnf install bubblewrap` or `pacman -S bubblewrap`.';
const ALLOW_NAMESPACES =
  'It needs user namespaces: on Ubuntu 24.04 and later give bwrap an AppArmor profile with `userns,`; ' +
  'in a container, use a seccomp profile that allows them.';

function unavailable(cause: string, next: string): TroikaError {
  return new TroikaError('NO_SANDBOX', `Commands cannot be confined: ${cause}`, { next });
}

function installedSandbox(): Sandbox {
  if (process.platform === 'darwin') {
    return { name: 'sandbox-exec', wrapper: (policy) => ['/usr/bin/sandbox-exec', ...seatbeltArguments(policy)] };
  }
  if (process.platform !== 'linux') {
    throw unavailable(`there is no sandbox for ${process.platform}.`, 'Use Linux, WSL 2 or macOS.');
  }
  // Found now, by its full path: a confined command's PATH may lead through folders that it can write.
  const program = findProgram('bwrap', '/');
  if (!program) throw unavailable('bwrap is not on PATH.', INSTALL);
  return { name: 'bubblewrap', wrapper: (policy) => [program, ...bubblewrapArguments(policy)] };
}

/** This machine's sandbox, proved by a trial run. Rejects with `NO_SANDBOX`, and how to get one. */
export async function findSandbox(): Promise<Sandbox> {
  const sandbox = installedSandbox();
  const [program = '', ...words] = sandbox.wrapper({ writable: [], readable: systemPaths(), network: false });
  try {
    await promisify(execFile)(program, [...words, '/bin/sh', '-c', ':'], { cwd: '/', env: {} });
    return sandbox;
  } catch (error) {
    const reason = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    const next = sandbox.name === 'bubblewrap' ? ALLOW_NAMESPACES : 'It cannot run inside another sandbox.';
    throw unavailable(`${sandbox.name} does not work here (${reason}).`, next);
  }
}
