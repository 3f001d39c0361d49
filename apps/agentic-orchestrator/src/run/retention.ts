import { stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '@troika-mcp/core/validation';
import { removeIdle } from '../confinement/remove-idle.ts';
import { DAY_MS } from '../journal/forget.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { Run } from './run.ts';
import { tidyClone } from './tidy-clone.ts';

export const KEPT_DAYS = 14;
const DAYS_BETWEEN_TIDYINGS = 30;

/** Says so to one caller in each period. A new clone starts its first. */
async function isTidyingDue(folder: string): Promise<boolean> {
  const stamp = join(folder, 'tidied');
  const last = (await stat(stamp).catch(() => undefined))?.mtimeMs;
  const isDue = last !== undefined && Date.now() - last > DAYS_BETWEEN_TIDYINGS * DAY_MS;
  if (isDue || last === undefined) await writeFile(stamp, `${new Date().toISOString()}\n`);
  return isDue;
}

/** Removes the folders of the repository's idle runs, and what its clone no longer needs. Such runs can still go on. */
export async function pruneRuns(run: Run, store: JournalStore): Promise<void> {
  const { folder, session } = run;
  const now = new Date();
  await utimes(folder, now, now).catch(() => {});
  try {
    const removed = await removeIdle(dirname(folder), KEPT_DAYS);
    if (await isTidyingDue(session.folder)) await tidyClone(session, store);
    // Each turn of each task left loose objects. Packing loses none, and is safe beside other processes.
    else if (removed > 0) await session.clone.git(['repack', '-d', '-q', '--geometric=2']);
  } catch (error) {
    await run.emit({ type: 'log', level: 'warning', message: `Old data could not be removed: ${messageOf(error)}` });
  }
}
