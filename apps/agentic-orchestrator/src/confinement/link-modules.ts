import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside, physicalPath } from '@troika-mcp/core/validation';
import { isPackageJson } from './manifests.ts';
import type { Tree } from './tree.ts';

/** Tools write to these, so each copy makes its own. */
const CACHES = /^\.(cache|tmp|vite|vite-temp|vitest)$/;

export interface Linked {
  /** The `node_modules` folders that the links lead to. */
  folders: string[];
  /** Where the installation's own links lead out of its project, as after `npm link`. */
  outside: string[];
}

/**
 * Gives each package of `tree` in `target` a `node_modules` of links to the one in `source`, which can stay
 * read-only. A link to a package of the workspace is made anew, so that it leads to the code in `target`.
 */
export function linkModules(source: string, target: string, tree: Tree): Linked {
  const linked: Linked = { folders: [], outside: [] };
  const mirror = (from: string, to: string): void => {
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
  for (const folder of [...tree.keys()].filter(isPackageJson).map((path) => dirname(path))) {
    const from = join(source, folder, 'node_modules');
    // The target is untrusted: one of its folders may be a link to anywhere.
    const parent = physicalPath(target, folder);
    if (!existsSync(from) || !existsSync(parent) || !isInside(target, parent)) continue;
    rmSync(join(parent, 'node_modules'), { recursive: true, force: true });
    const real = realpathSync(from);
    mirror(real, join(parent, 'node_modules'));
    linked.folders.push(real);
  }
  return linked;
}
