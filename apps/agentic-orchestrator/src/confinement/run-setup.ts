import { posix } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import type { ConfinedOptions, Confinement } from './confinement.ts';
import { filesRunBy } from './files-run-by.ts';
import { anywhere, isManifest, isRegistrySetting, withBaseCommands } from './manifests.ts';
import { runInstall } from './run-install.ts';
import { type Change, differingPaths, type Tree } from './tree-store.ts';

/** What an install may run without naming it. */
const isBuildScript = anywhere('*.sh *.bash *.mk Makefile GNUmakefile setup.py');

/** These edits are meant to alter the setup, so running the base's in silence would mislead. */
async function refuseEdited(setup: string, { store, base, head }: Change): Promise<void> {
  const named = filesRunBy(setup);
  const edited = differingPaths(base, head).filter((path) => isRegistrySetting(path) || named.includes(path));
  if (/\b(npm run|pnpm|yarn|bun)\b/.test(setup)) {
    edited.push(...differingPaths(head, await withBaseCommands(store, head, base, (path) => !base.has(path))));
  }
  if (edited.length === 0) return;
  throw new TroikaError('INSTALL_FAILED', `${edited[0]} differs from the base, and would steer \`${setup}\`.`, {
    next: 'Undo that edit.',
  });
}

/**
 * What the setup sees in place of the change's files: the base's scripts, and new files empty. Edited source stays,
 * or a setup that builds it would have the checks test the base.
 */
async function standIns(setup: string, { store, base, head }: Change): Promise<Tree> {
  const scripts = filesRunBy(setup).filter((path) => base.has(path));
  const folders = scripts.map((path) => `${posix.dirname(path)}/`);
  const isLoaded = (path: string): boolean => isBuildScript(path) || folders.some((folder) => path.startsWith(folder));
  const empty = await store.store('');
  return new Map(
    differingPaths(base, head).flatMap((path): [string, string][] => {
      if (!head.has(path) || (isManifest(path) && !isBuildScript(path))) return [];
      return isLoaded(path) || !base.has(path) ? [[path, base.get(path) ?? empty]] : [];
    }),
  );
}

/** Runs a configured setup in place. It has the network, so the change's code is kept from what it may load. */
export async function runSetup(
  target: Confinement,
  setup: string,
  change: Change,
  options: ConfinedOptions,
): Promise<void> {
  const { store, head } = change;
  await refuseEdited(setup, change);
  const replaced = await standIns(setup, change);
  await store.checkOut(replaced, target.folder);
  try {
    await runInstall(target, setup, options);
  } finally {
    await store.checkOut(new Map([...head].filter(([path]) => replaced.has(path))), target.folder);
  }
}
