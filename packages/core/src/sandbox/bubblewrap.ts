import { statSync } from 'node:fs';
import { isInside } from '../validation/index.ts';
import { type PathRule, pathRules, type SandboxPolicy } from './policy.ts';

function mount({ access, real }: PathRule): string[] {
  if (access !== 'hide') return [access === 'write' ? '--bind' : '--ro-bind', real, real];
  return statSync(real).isDirectory() ? ['--tmpfs', real] : ['--ro-bind', '/dev/null', real];
}

export function bubblewrapArguments(policy: SandboxPolicy): string[] {
  const open = policy.readable === 'everything';
  const all = pathRules(policy);
  const shows = (path: string): boolean =>
    open || all.some((rule) => rule.access !== 'hide' && isInside(rule.real, path));
  const rules = all.filter((rule) => shows(rule.real));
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
