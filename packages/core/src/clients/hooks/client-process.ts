import { readFileSync, readlinkSync } from 'node:fs';
import { processEntry } from '../../process/process-table.ts';

interface Ancestor {
  parent: number;
  command: string;
  /** Whether it was given the same standard input as this process, where the system tells. */
  sharesInput?: boolean;
}

const SHELLS = /^-?(?:\S*[\\/])?(?:(?:ba|da|z|k|a|fi|t?c)?sh|cmd|pwsh|powershell|env)(?:\.exe)?(?: |$)/i;
const PACKAGE_RUNNERS = /^(?:\S*node )?(?:\S*\/)?(?:npm|npx|pnpm|yarn|bunx)(?:\.\w+)?(?: |$)|[\\/]np[mx]-cli\.js\b/;
/** An editor starts servers from one of its helper processes and hooks from another. */
const EDITOR_HELPERS = /^\S+ (?:--type=utility|Helper\b)| Helper[ \w()]*\.app\//;

function inputOf(pid: number | 'self'): string | undefined {
  try {
    return /^(?:pipe|socket):.*/.exec(readlinkSync(`/proc/${pid}/fd/0`))?.[0];
  } catch {
    return undefined;
  }
}

function fromProc(pid: number): Ancestor {
  const input = inputOf(pid);
  return {
    parent: processEntry(pid)?.parent ?? 0,
    command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' '),
    sharesInput: input !== undefined && input === inputOf('self'),
  };
}

export function fromProcessList(pid: number): Ancestor {
  const query = `Get-CimInstance Win32_Process -Filter ProcessId=${pid} | % { $_.ParentProcessId, $_.Name, $_.CommandLine -join ' ' }`;
  const [program, args] =
    process.platform === 'win32'
      ? ['powershell.exe', ['-NoProfile', '-Command', query]]
      : ['/bin/ps', ['-ww', '-o', 'ppid=', '-o', 'args=', '-p', String(pid)]];
  const line = process.getBuiltinModule('node:child_process').execFileSync(program, args, { encoding: 'utf8' });
  const [, parent, command = ''] = /(\d+)\s+(.*)/.exec(line) ?? [];
  return { parent: Number(parent), command };
}

export function isGoBetween({ command, sharesInput }: Ancestor): boolean {
  return sharesInput === true || [SHELLS, PACKAGE_RUNNERS, EDITOR_HELPERS].some((kind) => kind.test(command));
}

/**
 * The id of the client that started this server or hook: the nearest ancestor that does more than pass it on.
 * Any ancestor in common would not do, as two clients in one terminal or desktop have one too.
 */
export function clientProcess(): number {
  const describe = process.platform === 'linux' ? fromProc : fromProcessList;
  let pid = process.ppid;
  for (let ancestor = describe(pid); ancestor.parent > 1 && isGoBetween(ancestor); ancestor = describe(pid)) {
    pid = ancestor.parent;
  }
  return pid;
}
