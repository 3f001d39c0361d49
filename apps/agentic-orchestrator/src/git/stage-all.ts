import { type GitOptions, type Repository, runGit, runGitForBytes } from './run-git.ts';

export interface Worktree extends Repository {
  workTree: string;
}

/**
 * Stages every change, as `git add --all` would, and gives the id of the resulting tree.
 * Nested repositories and untracked `node_modules` are left out.
 */
export async function stageAll(worktree: Worktree, options: GitOptions = {}): Promise<string> {
  // Tracked paths go first, so that a file may give way to a folder of the same name.
  for (const kind of [['--modified'], ['--others', '--exclude-standard', '--exclude=node_modules']]) {
    const input = await runGitForBytes(worktree, ['ls-files', '-z', ...kind], options);
    if (input.length === 0) continue;
    await runGit(worktree, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...options, input });
  }
  return runGit(worktree, ['write-tree'], options);
}
