import { existsSync, realpathSync } from 'node:fs';

/** What a confined command may touch. Paths are absolute; those that do not exist are left out. */
export interface SandboxPolicy {
  writable: readonly string[];
  /**
   * Beside the writable folders. A list is all that there is: start it with `systemPaths()`.
   * On Linux, `everything` leaves out the folders where daemons keep their sockets.
   */
  readable: readonly string[] | 'everything';
  /** Kept from view although they lie in something readable. A deeper readable or writable path still shows. */
  hidden?: readonly string[] | undefined;
  /** Without it, a command on Linux has only a loopback of its own. */
  network: boolean;
}

export interface PathRule {
  access: 'hide' | 'read' | 'write';
  /** As the policy spelt it, which may be through a link. */
  path: string;
  real: string;
}

/** The policy's paths, outermost first, so that a later rule overrides an earlier one. */
export function pathRules({ readable, writable, hidden = [] }: SandboxPolicy): PathRule[] {
  const rules = (access: PathRule['access'], paths: readonly string[]): PathRule[] =>
    [...new Set(paths)].filter((path) => existsSync(path)).map((path) => ({ access, path, real: realpathSync(path) }));
  return [
    ...rules('read', readable === 'everything' ? [] : readable),
    ...rules('hide', hidden),
    ...rules('write', writable),
  ].sort((a, b) => a.real.length - b.real.length);
}

// Not all of /etc: a process run by root could read the host's keys and password hashes there.
const ETC = `alternatives ca-certificates fonts gai.conf group host.conf hosts ld.so.cache ld.so.conf ld.so.conf.d
  localtime mime.types nsswitch.conf os-release passwd pki/ca-trust pki/tls/certs protocols resolv.conf services
  ssl/cert.pem ssl/certs ssl/openssl.cnf timezone`.split(/\s+/);

const LINUX = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/sys/devices/system/cpu'];
const MACOS = [
  ...['/usr', '/bin', '/sbin', '/nix/store', '/System/Library', '/System/Cryptexes', '/Library/Apple'],
  ...['/Library/Developer', '/Library/Frameworks', '/Library/Java', '/Applications/Xcode.app'],
  ...['/private/var/db/dyld', '/private/var/db/timezone', '/private/var/select'],
];

/** What ordinary programs need to read in order to start. */
export function systemPaths(): string[] {
  return [...(process.platform === 'darwin' ? MACOS : LINUX), ...ETC.map((name) => `/etc/${name}`)];
}
