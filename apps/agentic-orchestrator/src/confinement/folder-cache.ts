import { existsSync } from 'node:fs';
import { lutimes, mkdir, mkdtemp, realpath, rm, symlink, utimes } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { errnoOf } from '@troika-mcp/core/validation';
import { digestOf } from '../text/digest.ts';
import { removeIdle } from './remove-idle.ts';
import { removeFolder } from './temporary-folder.ts';

export const CACHE_DAYS = 3;
const filling = new Map<string, Promise<void>>();

/** Filled under its final name, since installs record their own path, and published by one atomic link. */
async function create(cache: string, link: string, fill: (folder: string) => Promise<void>): Promise<void> {
  await mkdir(cache, { recursive: true, mode: 0o700 });
  await removeIdle(cache, CACHE_DAYS);
  // Its folder may have been deleted by hand.
  if (!existsSync(link)) await rm(link, { force: true });
  const folder = await realpath(await mkdtemp(`${link}-`));
  try {
    await fill(folder);
    await symlink(basename(folder), link);
  } catch (error) {
    await removeFolder(folder);
    // Another process was quicker.
    if (errnoOf(error) !== 'EEXIST' || !existsSync(link)) throw error;
  }
}

/** The folder in `cache` for `key`, filled once however many ask for it, and dropped after three idle days. */
export async function cachedFolder(
  cache: string,
  key: unknown,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const link = join(cache, digestOf(key));
  // Another caller's failure, or cancellation, is theirs: we then try for ourselves.
  while (filling.has(link)) await filling.get(link)?.catch(() => {});
  if (!existsSync(link)) {
    const created = create(cache, link, fill).finally(() => filling.delete(link));
    filling.set(link, created);
    await created;
  }
  const now = new Date();
  await Promise.all([lutimes(link, now, now), utimes(link, now, now)]);
  return realpath(link);
}
