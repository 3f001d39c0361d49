import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Worktree } from './stage-all.ts';

/** Writes the `.git` by which a confined command's git finds the repository. */
export async function linkWorktree({ gitDir, workTree }: Worktree): Promise<void> {
  // Whatever stands here may be a link that a command left.
  const pointer = join(workTree, '.git');
  await rm(pointer, { recursive: true, force: true });
  await writeFile(pointer, `gitdir: ${gitDir}\n`, { flag: 'wx' });
}
