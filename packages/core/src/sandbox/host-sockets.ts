import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { privateFolder } from '../process/index.ts';
import { isInside, physicalPath } from '../validation/index.ts';
import type { SandboxPolicy } from './policy.ts';

const DAEMONS = ['/run', '/var/snap/lxd/common/lxd', '/var/lib/lxd', '/var/lib/incus', '/tmp/.X11-unix'];
const DAEMONS_IN_HOME = ['.docker/desktop', '.docker/run', '.colima', '.lima'];

/** Removable drives, a container's secrets, NixOS's programs, and the lookup of users. */
const ALWAYS_NEEDED = ['media', 'secrets', 'current-system', 'opengl-driver', 'systemd/userdb'];
const NAME_SERVICES = ['systemd/resolve', 'nscd', 'avahi-daemon'];

const absolute = (paths: (string | undefined)[]): string[] =>
  paths.filter((path): path is string => path !== undefined && isAbsolute(path));

/** Whole folders, since a socket is made anew each time that its daemon starts. */
function socketFolders(): string[] {
  return absolute([
    ...DAEMONS,
    ...DAEMONS_IN_HOME.map((folder) => join(homedir(), folder)),
    process.env.XDG_RUNTIME_DIR,
    join(process.env.TMUX_TMPDIR ?? '/tmp', `tmux-${process.getuid?.()}`),
  ]);
}

/** What builds use that may lie in those folders. */
function neededPaths(network: boolean): string[] {
  const resolver = physicalPath('/', '/etc/resolv.conf');
  return absolute([
    ...[...ALWAYS_NEEDED, ...(network ? NAME_SERVICES : [])].map((name) => join('/run', name)),
    ...(network ? [dirname(resolver), resolver, process.env.SSH_AUTH_SOCK] : []),
    ...(process.env.PATH?.split(delimiter) ?? []),
    privateFolder(),
  ]);
}

/**
 * What to hide on Linux when everything else is readable, and what to show again inside that.
 * A read-only mount does not stop a connection to a socket, whose daemon would act for the command outside the sandbox.
 */
export function withoutHostSockets(policy: SandboxPolicy): SandboxPolicy {
  const folders = socketFolders();
  const isIn = (places: readonly string[], path: string): boolean => places.some((place) => isInside(place, path));
  const readable = neededPaths(policy.network).filter((path) => isIn(folders, path) && !isIn(policy.writable, path));
  return { ...policy, readable, hidden: [...folders, ...(policy.hidden ?? [])] };
}
