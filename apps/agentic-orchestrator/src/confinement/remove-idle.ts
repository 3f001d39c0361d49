import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from './temporary-folder.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Removes each entry of `folder` that has not been touched for `days`, and counts them. */
export async function removeIdle(folder: string, days: number): Promise<number> {
  let removed = 0;
  for (const name of await readdir(folder).catch(() => [])) {
    const stats = await lstat(join(folder, name)).catch(() => undefined);
    if (!stats || Date.now() - stats.mtimeMs <= days * DAY_MS) continue;
    await removeFolder(join(folder, name));
    removed++;
  }
  return removed;
}
