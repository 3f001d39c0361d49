import { readdirSync, readFileSync } from 'node:fs';

/** What Linux's `/proc` says of a process. */
export interface ProcessEntry {
  name: string;
  isZombie: boolean;
  parent: number;
  group: number;
  /** In clock ticks since boot. With the id, it names a process for good. */
  started: string;
}

export function processIds(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** Undefined if there is no such process, or no `/proc`. */
export function processEntry(pid: number): ProcessEntry | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const nameEnd = stat.lastIndexOf(')');
    const fields = stat.slice(nameEnd + 2).split(' ');
    const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
    return {
      name,
      isZombie: fields[0] === 'Z',
      parent: Number(fields[1]),
      group: Number(fields[2]),
      started: fields[19] ?? '',
    };
  } catch {
    return undefined;
  }
}
