import { utimes } from 'node:fs/promises';
import { dirname } from 'node:path';
import { removeIdle } from '../confinement/remove-idle.ts';
import type { Run } from './run.ts';

export const KEPT_DAYS = 14;

/** Removes the folders of the repository's idle runs. Their commits and their journal stay, so they can still go on. */
export async function pruneRuns({ folder, session }: Run): Promise<void> {
  const now = new Date();
  await utimes(folder, now, now).catch(() => {});
  if ((await removeIdle(dirname(folder), KEPT_DAYS)) === 0) return;
  // Each turn of each task left loose objects. Packing loses none, and is safe beside other processes.
  await session.clone.git(['repack', '-d', '-q', '--geometric=2']).catch(() => {});
}
