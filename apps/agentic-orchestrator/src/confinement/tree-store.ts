import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { JSON_FILE_LIMIT, TroikaError } from '@troika-mcp/core/validation';
import { type Repository, runGit, runGitForBytes } from '../git/run-git.ts';
import { stageAll, type Worktree } from '../git/stage-all.ts';
import { removeFolder, temporaryFolder } from './temporary-folder.ts';

/** Each file's `MODE ID`, by path. */
export type Tree = ReadonlyMap<string, string>;

export interface Change {
  store: TreeStore;
  base: Tree;
  head: Tree;
}

/** The trees that git already has, which need not be written again. */
const revisions = new WeakMap<Tree, string>();

const idOf = (entry: string): string => entry.slice(entry.indexOf(' ') + 1);

export async function listTree(repository: Repository, revision: string): Promise<Tree> {
  const listing = await runGit(repository, ['ls-tree', '-r', '-z', '--full-tree', '--end-of-options', revision]);
  const tree = new Map<string, string>();
  for (const [, mode, id, path = ''] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g)) tree.set(path, `${mode} ${id}`);
  if (/^[\da-f]{40,}$/.test(revision)) revisions.set(tree, revision);
  return tree;
}

/** A manifest or a tool's configuration. */
export async function readFromTree(repository: Repository, tree: Tree, path: string): Promise<string | undefined> {
  const entry = tree.get(path);
  if (!entry) return undefined;
  const bytes = await runGitForBytes(repository, ['cat-file', 'blob', idOf(entry)], {
    firstBytes: JSON_FILE_LIMIT + 1,
  });
  if (bytes.length > JSON_FILE_LIMIT) throw new TroikaError('TOO_LARGE', `${path} is larger than 2 MB.`);
  return new TextDecoder().decode(bytes);
}

export function differingPaths(a: Tree, b: Tree): string[] {
  const paths: string[] = [];
  for (const [path, entry] of a) if (b.get(path) !== entry) paths.push(path);
  for (const path of b.keys()) if (!a.has(path)) paths.push(path);
  return paths;
}

/** `tree`, with the chosen paths as `source` has them, or gone if it lacks them. Only those that differ are offered. */
export function overlay(tree: Tree, source: Tree, isChosen: (path: string) => boolean): Tree {
  const chosen = differingPaths(source, tree).filter(isChosen);
  if (chosen.length === 0) return tree;
  const result = new Map(tree);
  for (const path of chosen) {
    // Set anew, and so last: these win where one side has a file and the other a folder.
    result.delete(path);
    if (source.has(path)) result.set(path, source.get(path) as string);
  }
  return result;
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
      revisions.get(tree) ??
      (await runGit(this, ['write-tree'], { env: { GIT_INDEX_FILE: await this.#indexOf(tree) } }));
    await runGit({ gitDir: this.gitDir, workTree: folder }, ['read-tree', '--reset', '-u', revision], {
      env: { GIT_INDEX_FILE: index },
    });
  }

  /** Turns a folder that holds `from` into one that holds `to`. Files that are the same in both are left alone. */
  async switchFiles(from: Tree, to: Tree, folder: string): Promise<void> {
    const paths = new Set(from === to ? [] : differingPaths(from, to));
    if (paths.size === 0) return;
    const partOf = (tree: Tree): Tree => new Map([...tree].filter(([path]) => paths.has(path)));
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
