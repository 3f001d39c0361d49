import { type PathRule, pathRules, type SandboxPolicy } from './policy.ts';

const ACCESS: Record<PathRule['access'], string> = {
  hide: 'deny file-read-data file-write*',
  read: 'allow file-read*',
  write: 'allow file-read* file-write*',
};

const BASICS = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty)',
  '(allow signal process-info* (target same-sandbox))',
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
  '(allow file-read* (literal "/") (subpath "/dev"))',
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))',
];

const NETWORK = [
  '(allow network* system-socket)',
  '(allow mach-lookup (global-name-prefix "com.apple.SystemConfiguration.") (global-name-prefix "com.apple.trustd"))',
];

/** Arguments for macOS's `sandbox-exec`. Paths travel as parameters, so none can alter the profile. */
export function seatbeltArguments(policy: SandboxPolicy): string[] {
  const rules = pathRules(policy);
  const profile = [
    ...BASICS,
    ...(policy.readable === 'everything' ? ['(allow file-read*)'] : []),
    ...(policy.network ? NETWORK : []),
    ...rules.map(({ access }, index) => `(${ACCESS[access]} (subpath (param "PATH_${index}")))`),
  ];
  return ['-p', profile.join('\n'), ...rules.flatMap(({ real }, index) => ['-D', `PATH_${index}=${real}`]), '--'];
}
