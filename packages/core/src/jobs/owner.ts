import { readFileSync } from 'node:fs';
import { errnoOf } from '../validation/index.ts';

/** A process. Its start time, where the system tells it, guards against a reused id. */
export interface Owner {
  pid: number;
  started?: string | undefined;
}

/** The fields of Linux's `/proc/PID/stat` from the state on. */
function procStat(pid: number): string[] | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  } catch {
    return undefined;
  }
}

const START_TIME = 19;

export function thisProcess(): Owner {
  return { pid: process.pid, started: procStat(process.pid)?.[START_TIME] };
}

export function isAlive({ pid, started }: Owner): boolean {
  if (started !== undefined) {
    const stat = procStat(pid);
    return stat?.[START_TIME] === started && stat[0] !== 'Z';
  }
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}
