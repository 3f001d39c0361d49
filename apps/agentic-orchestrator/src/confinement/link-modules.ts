import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside, physicalPath } from '@troika-mcp/core/validation';
import { isPackageJson, localDependenciesOf, parsePackageJson } from './manifests.ts';
import type { Tree } from './tree.ts';

/** Tools write to these, so each copy makes its own. */
const CACHES = /^\.(cache|tmp|vite|vite-temp|vitest)$/;

export interface Linked {
  /** The `node_modules` folders that the links lead to. */
  folders: string[];
  /** Where the installation's own links lead out of its project, as after `npm link`. */
  outside: string[];
}

/** The target is untrusted: one of its folders may be a link to anywhere. */
const staysIn = (target: string, path: string): boolean =>
  existsSync(join(target, path)) && isInside(target, physicalPath(target, path));

/** The `file:` dependencies of the package in `folder` that are installed as a copy, outside `target`. */
function copiedPackages(target: string, folder: string, tree: Tree): { link: string; local: string }[] {
  const manifest = join(folder, 'package.json');
  if (!tree.get(manifest)?.startsWith('100') || !staysIn(target, manifest)) return [];
  const declared = parsePackageJson(readFileSync(join(target, manifest), 'utf8'), manifest);
  return localDependenciesOf(declared).flatMap(({ name, path }) => {
    const local = join(folder, path, '.');
    if (!tree.has(join(local, 'package.json')) || !staysIn(target, local) || name.includes('..')) return [];
    const places = [folder, '.'].map((owner) => join(owner, 'node_modules', name));
    const link = places.find((place) => existsSync(join(target, place)));
    return link && staysIn(target, dirname(link)) && !staysIn(target, link) ? { link, local } : [];
  });
}

/** A package's dependencies lie beside it in the stores of pnpm and Bun, and otherwise inside it. */
const modulesOf = (installed: string): string =>
  /^.*\/node_modules\/\.(pnpm|bun)\/[^/]+\/node_modules/.exec(installed)?.[0] ?? join(installed, 'node_modules');

/**
 * Gives each package of `tree` in `target` a `node_modules` of links to the one in `source`, which can stay
 * read-only. A link to one of the repository's own packages is made anew, so that it leads to the code in `target`.
 */
export function linkModules(source: string, target: string, tree: Tree): Linked {
  const linked: Linked = { folders: [], outside: [] };
  const mirror = (from: string, to: string): void => {
    rmSync(to, { recursive: true, force: true });
    mkdirSync(to);
    for (const entry of readdirSync(from, { withFileTypes: true })) {
      const [original, copy] = [join(from, entry.name), join(to, entry.name)];
      if (CACHES.test(entry.name)) continue;
      if (entry.isFile()) copyFileSync(original, copy);
      else if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) mirror(original, copy);
      else symlinkSync(entry.isSymbolicLink() ? redirect(resolve(from, readlinkSync(original))) : original, copy);
    }
  };
  const redirect = (path: string): string => {
    if (isInside(source, path)) return target + path.slice(source.length);
    linked.outside.push(path);
    return path;
  };
  const replaceCopies = (folder: string): void => {
    for (const { link, local } of copiedPackages(target, folder, tree)) {
      const modules = modulesOf(realpathSync(join(target, link)));
      rmSync(join(target, link));
      symlinkSync(join(target, local), join(target, link));
      if (!existsSync(modules) || existsSync(join(target, local, 'node_modules'))) continue;
      mirror(modules, join(target, local, 'node_modules'));
      replaceCopies(local);
    }
  };
  const packages = [...tree.keys()].filter(isPackageJson).map((path) => dirname(path));
  for (const folder of packages) {
    const from = join(source, folder, 'node_modules');
    if (!existsSync(from) || !staysIn(target, folder)) continue;
    const real = realpathSync(from);
    mirror(real, join(target, folder, 'node_modules'));
    linked.folders.push(real);
  }
  for (const folder of packages) replaceCopies(folder);
  return linked;
}
