import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Repository, runGit } from '../git/run-git.ts';
import { stageAll, type Worktree } from '../git/stage-all.ts';
import { removeFolder, temporaryFolder } from './temporary-folder.ts';
import { differingPaths, revisionOf, type Tree } from './tree.ts';

export interface Change {
  store: TreeStore;
  base: Tree;
  head: Tree;
}

/** A throwaway repository that borrows another's objects, so that we can build trees without writing to it. */
export class TreeStore implements Repository {
  readonly gitDir: string;

  private constructor(gitDir: string) {
    this.gitDir = gitDir;
  }

  static async borrowing(source: Repository): Promise<TreeStore> {
    const facts = await runGit(source, [
      'rev-parse',
      '--show-object-format',
      '--path-format=absolute',
      '--git-path',
      'objects',
    ]);
    const [format, objects] = facts.split('\n');
    const gitDir = await temporaryFolder();
    await runGit(gitDir, ['init', '--bare', '--quiet', '--template=', `--object-format=${format}`]);
    await writeFile(join(gitDir, 'objects/info/alternates'), `${objects}\n`);
    return new TreeStore(gitDir);
  }

  /** The id of a tree that holds the worktree as it stands, committed or not. */
  async snapshot(worktree: Worktree, userConfig = false): Promise<string> {
    const index = join(this.gitDir, randomUUID());
    const options = { userConfig, env: { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(this.gitDir, 'objects') } };
    const ownIndex = join(worktree.gitDir, 'index');
    // Git tells from an index's own time which of its entries may be out of date.
    if (existsSync(ownIndex)) await cp(ownIndex, index, { preserveTimestamps: true });
    else await runGit(worktree, ['read-tree', 'HEAD'], options);
    return stageAll(worktree, options);
  }

  /** Stores `content`, and gives its entry for a tree. */
  async store(content: string): Promise<string> {
    return `100644 ${await runGit(this, ['hash-object', '-w', '--stdin'], { input: content })}`;
  }

  /** Makes `folder` hold `tree`, where `index` tells git what it wrote there before, if anything. */
  async checkOut(tree: Tree, folder: string, index = join(this.gitDir, randomUUID())): Promise<void> {
    const revision =
      revisionOf(tree) ?? (await runGit(this, ['write-tree'], { env: { GIT_INDEX_FILE: await this.#indexOf(tree) } }));
    await runGit({ gitDir: this.gitDir, workTree: folder }, ['read-tree', '--reset', '-u', revision], {
      env: { GIT_INDEX_FILE: index },
    });
  }

  /** Turns a folder that holds `from` into one that holds `to`. Files that are the same in both are left alone. */
  async switchFiles(from: Tree, to: Tree, folder: string): Promise<void> {
    const paths = new Set(from === to ? [] : differingPaths(from, to));
    if (paths.size === 0) return;
    // New rules, as for line endings, apply to every file beside and below them.
    const ruled = [...paths].flatMap((path) => /^(.*\/|)\.gitattributes$/.exec(path)?.[1] ?? []);
    const partOf = (tree: Tree): Tree =>
      new Map([...tree].filter(([path]) => paths.has(path) || ruled.some((start) => path.startsWith(start))));
    await this.checkOut(partOf(to), folder, await this.#indexOf(partOf(from)));
  }

  async #indexOf(tree: Tree): Promise<string> {
    const index = join(this.gitDir, randomUUID());
    const input = Array.from(tree, ([path, entry]) => `${entry}\t${path}\0`).join('');
    await runGit(this, ['update-index', '-z', '--index-info'], { env: { GIT_INDEX_FILE: index }, input });
    return index;
  }

  close(): Promise<void> {
    return removeFolder(this.gitDir);
  }
}
