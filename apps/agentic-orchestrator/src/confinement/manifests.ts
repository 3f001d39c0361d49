import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TroikaError } from '@troika-mcp/core/validation';
import { parse, visit } from 'jsonc-parser';
import picomatch from 'picomatch';
import type { Repository } from '../git/run-git.ts';
import { differingPaths, readFromTree, type Tree } from './tree.ts';
import type { TreeStore } from './tree-store.ts';

export interface PackageJson {
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  pnpm?: Record<string, unknown>;
  [key: string]: unknown;
}

/** Matches these names, or globs, in any folder and in any letter case. */
export function anywhere(names: string): (path: string) => boolean {
  const globs = names.trim().split(/\s+/);
  // One pattern is quicker than many, but braces around a single name would be taken literally.
  const matches = picomatch(`**/${globs.length > 1 ? `{${globs.join(',')}}` : globs[0]}`, { dot: true, nocase: true });
  return (path) => matches(path);
}

export const isPackageJson = (path: string): boolean => /(^|\/)package\.json$/.test(path) && !isInstalled(path);
export const isInstalled = (path: string): boolean => /(^|\/)node_modules(\/|$)/i.test(path);

/** Files that say which dependencies there are. */
export const isManifest = anywhere(`
  package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb
  requirements*.txt requirements/*.txt constraints*.txt pyproject.toml setup.py setup.cfg poetry.lock pdm.lock uv.lock
  Pipfile Pipfile.lock Cargo.toml Cargo.lock go.mod go.sum Gemfile Gemfile.lock composer.json composer.lock pom.xml
  build.gradle build.gradle.kts`);

/** Files that say where dependencies come from, or that a package manager runs. */
export const isRegistrySetting = anywhere(`
  .npmrc .yarnrc .yarnrc.yml .yarn/releases/** .yarn/plugins/** .pnpmfile.* pnpm-workspace.yaml bunfig.toml
  pip.conf uv.toml .cargo/config .cargo/config.toml .bundle/config`);

/** The keys of package.json that choose and configure what runs. */
export const COMMAND_KEYS =
  'scripts packageManager devEngines jest eslintConfig eslintIgnore prettier ava mocha nyc c8'.split(' ');

const NESTING_LIMIT = 64;

/** Reads what it can of a broken file, since a test's fixture may be one. */
export function parsePackageJson(text: string, path: string): PackageJson {
  let depth = 0;
  const enter = (): void => {
    if (++depth > NESTING_LIMIT)
      throw new TroikaError('TOO_LARGE', `${path} is nested over ${NESTING_LIMIT} levels deep.`);
  };
  const leave = (): void => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
  const parsed: unknown = parse(text);
  return typeof parsed === 'object' && parsed !== null ? (parsed as PackageJson) : {};
}

export async function readPackageJson(repository: Repository, tree: Tree, path = 'package.json'): Promise<PackageJson> {
  return parsePackageJson((await readFromTree(repository, tree, path)) ?? '', path);
}

export function dependenciesOf(manifest: PackageJson): Record<string, string> {
  return { ...manifest.optionalDependencies, ...manifest.dependencies, ...manifest.devDependencies };
}

/** The dependencies that are given as a path. */
export function localDependenciesOf(manifest: PackageJson): { name: string; path: string }[] {
  return Object.entries(dependenciesOf(manifest)).flatMap(([name, version]) => {
    const path = /^(?:file:|(?=\.\.?\/))(.+)/.exec(String(version))?.[1];
    return path ? { name, path } : [];
  });
}

export function programsOf({ bin, name }: PackageJson): string[] {
  const names = typeof bin === 'string' ? [String(name)] : Object.keys(bin ?? {});
  return names.map((program) => posix.basename(program));
}

/** `tree`, with the base's commands in each package.json. A new package has none, unless `keepsOwn`. */
export async function withBaseCommands(
  store: TreeStore,
  tree: Tree,
  base: Tree,
  keepsOwn: (path: string) => boolean = () => false,
): Promise<Tree> {
  const restoredFiles = new Map<string, string>();
  for (const path of differingPaths(tree, base)) {
    if (!isPackageJson(path) || !tree.has(path) || keepsOwn(path)) continue;
    const [before, after] = await Promise.all([readPackageJson(store, base, path), readPackageJson(store, tree, path)]);
    const edited = COMMAND_KEYS.filter((key) => !isDeepStrictEqual(before[key], after[key]));
    if (edited.length === 0) continue;
    const restored = { ...after, ...Object.fromEntries(edited.map((key) => [key, before[key]])) };
    // In the file's own indentation, or a formatter would object to our copy.
    const indent = /^[ \t]+/m.exec((await readFromTree(store, tree, path)) ?? '')?.[0];
    restoredFiles.set(path, await store.store(`${JSON.stringify(restored, null, indent)}\n`));
  }
  return restoredFiles.size > 0 ? new Map([...tree, ...restoredFiles]) : tree;
}

/** npm 10 runs a local package's `prepare` even with scripts off, and a changed manifest can say what that calls. */
export async function withoutPrepareScripts(store: TreeStore, tree: Tree): Promise<Tree> {
  const result = new Map(tree);
  for (const path of [...tree.keys()].filter(isPackageJson)) {
    const manifest = await readPackageJson(store, tree, path);
    if (manifest.scripts?.prepare) result.set(path, await store.store(JSON.stringify({ ...manifest, scripts: {} })));
  }
  return result;
}
