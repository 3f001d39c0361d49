import { anywhere, isInstalled, isPackageJson, readPackageJson } from './manifests.ts';
import { differingPaths, overlay, readFromTree, type Tree } from './tree.ts';
import type { Change } from './tree-store.ts';

export const isRequirements = anywhere('requirements*.txt requirements/*.txt constraints*.txt');

const isLockfile = anywhere(`
  package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb poetry.lock pdm.lock uv.lock
  Pipfile.lock Cargo.lock go.mod go.sum Gemfile.lock composer.lock`);

const DEPENDENCY_KEYS = `name version workspaces dependencies devDependencies optionalDependencies peerDependencies
  peerDependenciesMeta overrides resolutions`.split(/\s+/);

/** A name with versions, markers and hashes: no path, URL or option, by which pip could be made to build something. */
function isPlainRequirement(line: string): boolean {
  // pip obeys a comment that names an encoding, and ends a line at several control characters.
  if (/coding[:=]|[^\P{C}\t]|[\p{Zl}\p{Zp}]/u.test(line)) return false;
  const requirement = line.replace(/(^|\s)(#.*|--hash=\w+:\w+)|\\$/g, '').trim();
  return /^(\w[\w.,[\]<>=!~*+;'"() -]*)?$/.test(requirement) && !requirement.includes(' -');
}

async function addsOnlyPlainRequirements({ store, base, head }: Change, path: string): Promise<boolean> {
  const linesIn = async (tree: Tree): Promise<string[]> =>
    ((await readFromTree(store, tree, path)) ?? '').split(/\r?\n/);
  const known = new Set(await linesIn(base));
  return (await linesIn(head)).every((line) => known.has(line) || isPlainRequirement(line));
}

async function withChangedDependencies({ store, base, head }: Change, path: string): Promise<string> {
  const [before, after] = await Promise.all([readPackageJson(store, base, path), readPackageJson(store, head, path)]);
  const dependencies = Object.fromEntries(DEPENDENCY_KEYS.map((key) => [key, after[key]]));
  // pnpm refuses a lockfile that was made with other overrides. Its other settings can name code to run.
  const pnpm = (before.pnpm || after.pnpm) && { ...before.pnpm, overrides: after.pnpm?.overrides };
  return store.store(JSON.stringify({ ...before, ...dependencies, pnpm }));
}

/**
 * The base, with the change's lists of dependencies: the most of a change that a command with the network may see.
 * A manifest that can hold code or name some to run, such as a Gemfile or pyproject.toml, is not among them.
 */
export async function withDependencyLists(change: Change): Promise<Tree> {
  const { base, head } = change;
  const lists = new Map<string, string>();
  const deleted = new Set<string>();
  for (const path of differingPaths(base, head)) {
    if (isInstalled(path) || !(isPackageJson(path) || isLockfile(path) || isRequirements(path))) continue;
    const entry = head.get(path);
    if (entry === undefined) deleted.add(path);
    else if (!entry.startsWith('100')) continue;
    else if (isPackageJson(path)) lists.set(path, await withChangedDependencies(change, path));
    else if (isLockfile(path) || (await addsOnlyPlainRequirements(change, path))) lists.set(path, entry);
  }
  return overlay(base, lists, (path) => lists.has(path) || deleted.has(path));
}
