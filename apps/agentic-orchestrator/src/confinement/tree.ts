import { JSON_FILE_LIMIT, TroikaError } from '@troika-mcp/core/validation';
import { type Repository, runGit, runGitForBytes } from '../git/run-git.ts';

/** Each file's `MODE ID`, by path. */
export type Tree = ReadonlyMap<string, string>;

/** The trees that git already has, which need not be written again. */
const revisions = new WeakMap<Tree, string>();

export const revisionOf = (tree: Tree): string | undefined => revisions.get(tree);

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
