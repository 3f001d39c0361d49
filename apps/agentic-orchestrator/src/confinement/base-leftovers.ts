import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isInside, physicalPath } from '@troika-mcp/core/validation';
import { isPackageJson, localDependenciesOf, readPackageJson } from './manifests.ts';
import type { Change } from './tree-store.ts';

/** By these pnpm and Yarn find an install up to date, and neither run a package's scripts nor copy a local one. */
const PNPM_RECORDS = ['node_modules/.pnpm-workspace-state.json', 'node_modules/.pnpm-workspace-state-v1.json'];
const YARN_RECORDS = ['node_modules/.yarn-integrity', 'node_modules/.yarn-state.yml', '.yarn/install-state.gz'];

const HOLDS_DEPENDENCIES = /^(\..*|node_modules|site-packages|vendor|deps)$/;

/** `a`, for `src/a.ts` as for `dist/a.d.ts`. */
const stemOf = (path: string): string | undefined => /^([^.]+)\./.exec(basename(path))?.[1];

/** Yarn's records stay if they can: without them it runs all install scripts again, and some need the network. */
async function yarnWouldSkipOwnCode({ store, head }: Change): Promise<boolean> {
  if (!head.has('yarn.lock')) return false;
  for (const path of [...head.keys()].filter(isPackageJson)) {
    const manifest = await readPackageJson(store, head, path);
    const hasScript = ['preinstall', 'install', 'postinstall', 'prepare'].some((name) => manifest.scripts?.[name]);
    // Yarn 1 always runs the root's.
    if (hasScript && (path !== 'package.json' || head.has('.yarnrc.yml'))) return true;
    if (localDependenciesOf(manifest).length > 0) return true;
  }
  return false;
}

async function removeInstallRecords(root: string, change: Change): Promise<void> {
  const { head } = change;
  const records = [...PNPM_RECORDS, ...((await yarnWouldSkipOwnCode(change)) ? YARN_RECORDS : [])].filter(
    (record) => !head.has(record),
  );
  for (const folder of [...head.keys()].filter(isPackageJson).map((path) => dirname(path))) {
    for (const record of records) {
      // Any folder on the way may be a link to anywhere.
      const parent = physicalPath(root, join(folder, dirname(record)));
      if (isInside(root, parent)) await rm(join(parent, basename(record)), { recursive: true, force: true });
    }
  }
}

/** Few compilers remove what they made of a file that is gone, and an import of it would still work. */
async function removeOrphans(root: string, { base, head }: Change): Promise<void> {
  const stems = new Set([...base.keys()].flatMap((path) => (head.has(path) ? [] : (stemOf(path) ?? []))));
  // Given its record of the last build, tsc would not write a namesake again.
  const isStale = (path: string): boolean => stems.has(stemOf(path) ?? '') || path.endsWith('.tsbuildinfo');
  const visit = async (folder: string): Promise<void> => {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !HOLDS_DEPENDENCIES.test(entry.name)) await visit(path);
      else if (entry.isFile() && !head.has(path) && isStale(path)) await rm(join(root, path));
    }
  };
  if (stems.size > 0) await visit('');
}

/** Removes what a setup made of the base in `root`, and would leave as it is when run again on the change. */
export async function removeBaseLeftovers(root: string, change: Change): Promise<void> {
  await removeInstallRecords(root, change);
  await removeOrphans(root, change);
}
