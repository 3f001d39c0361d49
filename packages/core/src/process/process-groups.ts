import { spawn } from 'node:child_process';
import { processEntry, processIds } from './process-table.ts';
import { SHELL } from './shell-script.ts';

/**
 * A shell function, `end_groups TENTHS GROUP…`: TERM, up to TENTHS of a second to comply, then KILL.
 * It also ends the groups that descendants have made for themselves, as test runners and `timeout` do.
 * It is shell because the watchdog must be able to run it after this process has died.
 */
export const END_GROUPS = `
live_groups() {
  if [ -r /proc/self/stat ]; then cat /proc/[0-9]*/stat | sed 's/ (.*) / /'
  else ps -A -o pid= -o state= -o ppid= -o pgid=; fi |
  awk -v roots="$*" '
    BEGIN { for (n = split(roots, root); n; n--) doomed[root[n]] }
    # Groups 0 and 1 are those of init, the parent of every orphan, and must never be followed.
    $2 !~ /^[ZX]/ && $4 > 1 { parent[$1] = $3; group[$1] = $4; live[$4] }
    END {
      do {
        grew = 0
        for (p in parent)
          if (!(group[p] in doomed) && (parent[p] in group) && (group[parent[p]] in doomed)) { doomed[group[p]]; grew = 1 }
      } while (grew)
      for (g in doomed) if (g + 0 > 1 && (!NR || g in live)) printf "%s ", g
    }' || echo "$*"
}
signal() { for group in $groups; do kill -s "$1" -- "-$group"; done; }
end_groups() {
  tenths=$1; shift
  groups=$(live_groups "$@")
  signal TERM
  sleep 0.01
  while groups=$(live_groups $groups) && [ -n "$groups" ] && [ "$tenths" -gt 0 ]; do sleep 0.1; tenths=$((tenths - 1)); done
  signal KILL
}`;

/** Our own scripts need the system's tools, whatever PATH the client gave us. */
export function systemEnvironment(): NodeJS.ProcessEnv {
  return { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
}

const GRACE_TENTHS = '20';

/** Whether any process of the group got the signal. */
export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  // A group that is gone is the usual answer, and a stack trace for it would cost each call 3%.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A group also answers signals while its only members are exit statuses that nobody has collected. */
export function hasLiveMember(leader: number): boolean {
  if (process.platform !== 'linux') return signalGroup(leader, 0);
  return processIds().some((pid) => {
    const entry = processEntry(pid);
    return entry?.group === leader && !entry.isZombie;
  });
}

/** Ends a command and all that it started. */
export async function endGroup(leader: number): Promise<void> {
  const [program, ...args]: [string, ...string[]] =
    process.platform === 'win32'
      ? ['taskkill', '/T', '/F', '/PID', String(leader)]
      : [SHELL, '-c', `${END_GROUPS}\nend_groups "$@"`, 'sh', GRACE_TENTHS, String(leader)];
  const env = process.platform === 'win32' ? process.env : systemEnvironment();
  await new Promise((resolve) =>
    spawn(program, args, { stdio: 'ignore', env }).on('exit', resolve).on('error', resolve),
  );
  // A command that has used up the process table leaves no room for the script.
  signalGroup(leader, 'SIGKILL');
}
