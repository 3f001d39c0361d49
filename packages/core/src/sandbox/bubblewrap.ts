import { statSync } from 'node:fs';
import { isInside } from '../validation/index.ts';
import { withoutHostSockets } from './host-sockets.ts';
import { type PathRule, pathRules, type SandboxPolicy } from './policy.ts';

function mount({ access, real }: PathRule): string[] {
  // What was only to be read, such as an agent's socket, may be gone by the time that a command starts.
  if (access !== 'hide') return [access === 'write' ? '--bind' : '--ro-bind-try', real, real];
  return statSync(real).isDirectory() ? ['--tmpfs', real] : ['--ro-bind', '/dev/null', real];
}

export function bubblewrapArguments(policy: SandboxPolicy): string[] {
  const open = policy.readable === 'everything';
  const all = pathRules(open ? withoutHostSockets(policy) : policy);
  const around = (path: string): PathRule[] => all.filter((rule) => isInside(rule.real, path));
  const shows = (path: string): boolean => (around(path).at(-1)?.access ?? (open ? 'read' : 'hide')) !== 'hide';
  const rules = all.filter(({ real }) => open || around(real).some((rule) => rule.access !== 'hide'));
  const links = rules.filter(({ access, path }) => access !== 'hide' && !shows(path));
  const outermostLinks = links.filter(
    ({ path }) => !links.some((link) => link.path !== path && isInside(link.path, path)),
  );
  return [
    // Its own process table hides other processes' environments, and ends whatever the command leaves behind.
    '--unshare-all',
    ...(policy.network ? ['--share-net'] : []),
    '--die-with-parent',
    // Root would otherwise keep the right to mount things writable again.
    ...['--cap-drop', 'ALL'],
    ...(open ? ['--ro-bind', '/', '/'] : ['--tmpfs', '/tmp']),
    ...['--dev', '/dev', '--proc', '/proc'],
    ...rules.flatMap(mount),
    ...outermostLinks.flatMap(({ path, real }) => ['--symlink', real, path]),
    ...(open ? [] : ['--remount-ro', '/']),
    '--',
  ];
}
