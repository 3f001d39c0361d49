import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { mkdir, readFile, realpath, rename, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digestOf } from '../text/digest.ts';
import { CACHE_DAYS } from './folder-cache.ts';
import { removeIdle } from './remove-idle.ts';
import { removeFolder, temporaryFolder } from './temporary-folder.ts';
import type { Tree } from './tree.ts';
import type { TreeStore } from './tree-store.ts';

export interface CheckedOut {
  folder: string;
  release(): Promise<void>;
}

/** Fewer are written anew in about the time that it takes to verify them. */
export const FEWEST_KEPT_FILES = 1000;

function foldersOf(tree: Tree): Set<string> {
  const folders = new Set<string>();
  for (const path of tree.keys()) {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (folders.has(path.slice(0, end))) break;
      folders.add(path.slice(0, end));
    }
  }
  return folders;
}

/** Moves all that `tree` does not name into `bin`. Git would overlook a `.git`, and a folder's permissions. */
function sweep(root: string, tree: Tree, bin: string): void {
  mkdirSync(bin);
  const { mode } = lstatSync(bin);
  const folders = foldersOf(tree);
  const visit = (path: string): void => {
    const place = join(root, path);
    if (lstatSync(place).mode !== mode) return void renameSync(place, join(bin, randomUUID()));
    for (const entry of readdirSync(place, { withFileTypes: true })) {
      const inner = path ? `${path}/${entry.name}` : entry.name;
      if (entry.isDirectory() && folders.has(inner)) visit(inner);
      else if (entry.isDirectory() || !tree.has(inner)) renameSync(join(root, inner), join(bin, randomUUID()));
    }
  };
  visit('');
}

/** Renaming is what takes a copy and what puts it back, so no two reviews share one, and a killed review's is lost. */
async function reuse(store: TreeStore, tree: Tree, cache: string, key: unknown): Promise<CheckedOut> {
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const [shelf, own] = [join(cache, digestOf(key)), join(await realpath(cache), randomUUID())];
  const [folder, bin] = [join(own, 'files'), join(own, 'bin')];
  await removeIdle(cache, CACHE_DAYS);
  const now = new Date();
  await utimes(shelf, now, now)
    .then(() => rename(shelf, own))
    .catch(() => {});
  // Git does not write a file again when only the rules for its line endings have changed.
  const rules = digestOf([...tree].filter(([path]) => path.endsWith('.gitattributes')));
  if ((await readFile(join(own, 'rules'), 'utf8').catch(() => '')) !== rules) await removeFolder(own);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(join(own, 'rules'), rules);
    // The index is out of a check's reach, and has each file's inode and time of change, which no check can set.
    await store.checkOut(tree, folder, join(own, 'index'));
  } catch (error) {
    await removeFolder(own);
    throw error;
  }
  const keep = async (): Promise<void> => {
    sweep(folder, tree, bin);
    await removeFolder(bin);
    if (!readdirSync(own).includes('bin')) await rename(own, shelf);
  };
  // It may be past cleaning, or another review may have put its copy back first.
  return {
    folder,
    release: () =>
      keep()
        .catch(() => {})
        .then(() => removeFolder(own)),
  };
}

/** A private folder that holds exactly `tree`. A large one is kept in `cache`, one for each `key`, and used again. */
export async function privateCopy(store: TreeStore, tree: Tree, cache: string, key: unknown): Promise<CheckedOut> {
  if (tree.size >= FEWEST_KEPT_FILES) return reuse(store, tree, cache, key);
  const folder = await temporaryFolder();
  const release = (): Promise<void> => removeFolder(folder);
  try {
    await store.checkOut(tree, folder);
    return { folder, release };
  } catch (error) {
    await release();
    throw error;
  }
}
