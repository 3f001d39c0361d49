import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../confinement/temporary-folder.ts';
import { linkWorktree } from '../git/link-worktree.ts';
import { runGit } from '../git/run-git.ts';
import { stageAll, type Worktree } from '../git/stage-all.ts';
import type { Clone } from './clone.ts';

/**
 * Makes `folder` a worktree at `commit` that holds exactly `tree`, apart from ignored files.
 * Its git folder lies beside it and not in the clone: `git worktree add` is unsafe beside other processes.
 */
export async function checkOut(clone: Clone, folder: string, commit: string, tree: string = commit): Promise<Worktree> {
  const create = async (path: string): Promise<string> => {
    await mkdir(path, { recursive: true });
    return realpath(path);
  };
  const worktree = { workTree: await create(folder), gitDir: await create(`${folder}.git`) };
  await writeFile(join(worktree.gitDir, 'commondir'), `${clone.gitDir}\n`);
  await writeFile(join(worktree.gitDir, 'HEAD'), `${commit}\n`);
  await rm(join(worktree.gitDir, 'index.lock'), { force: true });
  await linkWorktree(worktree);
  // Staged first, so that files which `tree` lacks are removed.
  await stageAll(worktree);
  await runGit(worktree, ['read-tree', '--reset', '-u', tree]);
  return worktree;
}

export async function removeWorktree(folder: string): Promise<void> {
  await Promise.all([folder, `${folder}.git`].map(removeFolder));
}
