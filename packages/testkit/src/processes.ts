import { spawnSync } from 'node:child_process';

/** Whether a process exists and is more than an exit status waiting to be collected. */
export function isRunning(pid: number): boolean {
  const state = spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}
