import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { splitPaths } from '../git/commit-files.ts';
import { GitError, type GitOptions, type Repository, runGit } from '../git/run-git.ts';

const NAME = 'agentic-orchestrator';
export const AUTHOR_EMAIL = `${NAME}@noreply.invalid`;
const IDENTITY = {
  GIT_AUTHOR_NAME: NAME,
  GIT_AUTHOR_EMAIL: AUTHOR_EMAIL,
  GIT_COMMITTER_NAME: NAME,
  GIT_COMMITTER_EMAIL: AUTHOR_EMAIL,
};

/** Our own bare copy of a repository, shared by all of its runs. No untrusted command can write to it. */
export class Clone implements Repository {
  readonly gitDir: string;

  constructor(gitDir: string) {
    this.gitDir = gitDir;
  }

  /** `fill` may add objects to a new clone. It appears whole or not at all, whoever else is making it. */
  static async open(gitDir: string, fill?: (clone: Clone) => Promise<unknown>): Promise<Clone> {
    if (!existsSync(gitDir)) {
      await mkdir(dirname(gitDir), { recursive: true, mode: 0o700 });
      const draft = await mkdtemp(`${gitDir}-`);
      await runGit(draft, ['init', '--quiet', '--bare', '--template=']);
      await fill?.(new Clone(draft));
      await rename(draft, gitDir).catch(() => rm(draft, { recursive: true }));
    }
    return new Clone(gitDir);
  }

  git(args: readonly string[], options?: GitOptions): Promise<string> {
    return runGit(this, args, options);
  }

  /** The id of a revision, or undefined if the clone lacks it. */
  find(revision: string): Promise<string | undefined> {
    return this.git(['rev-parse', '--quiet', '--verify', `${revision}^{object}`]).catch(() => undefined);
  }

  treeOf(commit: string): Promise<string> {
    return this.git(['rev-parse', `${commit}^{tree}`]);
  }

  commit(tree: string, parents: readonly string[], message: string): Promise<string> {
    const flags = parents.flatMap((parent) => ['-p', parent]);
    return this.git(['commit-tree', tree, ...flags], { input: `${message}\n`, env: IDENTITY });
  }

  /** The merge of two commits, or the paths in which they conflict. */
  async merge(ours: string, theirs: string): Promise<{ commit: string } | { conflicts: string[] }> {
    try {
      const output = await this.git(['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs]);
      return { commit: await this.commit(splitPaths(output)[0] ?? '', [ours, theirs], 'Merge a task') };
    } catch (error) {
      if (!(error instanceof GitError) || error.exitCode !== 1 || !error.stdout) throw error;
      return { conflicts: splitPaths(error.stdout).slice(1) };
    }
  }

  /** Every path that differs, with both names of a renamed file. */
  async changedPaths(from: string, to: string): Promise<string[]> {
    return splitPaths(await this.git(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]));
  }

  /** For refs of an issue whose lease is held, so that a lock can only be what a killed git left. */
  async setRef(ref: string, commit: string): Promise<void> {
    await this.unlock(ref);
    await this.git(['update-ref', ref, commit]);
  }

  unlock(ref: string): Promise<void> {
    return rm(join(this.gitDir, `${ref}.lock`), { force: true });
  }
}
