import { processEntry } from '../process/process-table.ts';
import { errnoOf } from '../validation/index.ts';

/** A process. Its start time, where the system tells it, guards against a reused id. */
export interface Owner {
  pid: number;
  started?: string | undefined;
}

export function thisProcess(): Owner {
  return { pid: process.pid, started: processEntry(process.pid)?.started };
}

export function isAlive({ pid, started }: Owner): boolean {
  if (started !== undefined) {
    const entry = processEntry(pid);
    return entry?.started === started && !entry.isZombie;
  }
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}
