import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { linkWorktree } from '../git/link-worktree.ts';
import type { Worktree } from '../git/stage-all.ts';
import type { Confinement } from './confinement.ts';
import { Copy } from './copy.ts';
import { installForNode } from './install-for-node.ts';
import type { InstallSettings } from './run-install.ts';
import { buildOffline, fetchWithSetup, type Repeat } from './run-setup.ts';
import { removeFolder } from './temporary-folder.ts';
import { listTree } from './tree.ts';
import { type Change, TreeStore } from './tree-store.ts';

/** Git would spare a `.git` at any depth, and a program or a setting could wait in one for the network. */
async function empty(folder: string): Promise<string[]> {
  for (const name of await readdir(folder)) await removeFolder(join(folder, name));
  return readdir(folder);
}

/** Has a linked worktree hold nothing but the base while its setup has the network. */
async function setUpInPlace(
  confinement: Confinement,
  { gitDir, workTree }: Worktree,
  change: Change,
  settings: InstallSettings & { setup: string },
): Promise<Repeat | undefined> {
  const [[left]] = await Promise.all([empty(workTree), confinement.emptyScratch()]);
  const copy = new Copy(change.store, workTree, new Map());
  try {
    if (left) throw new TroikaError('INSTALL_FAILED', `${left} cannot be removed.`, { next: 'Make it writable.' });
    await copy.show(change.base);
    return await fetchWithSetup(confinement, copy, change, settings);
  } finally {
    await copy.show(change.head);
    await linkWorktree({ gitDir, workTree });
  }
}

/** Installs what a linked worktree, as it stands, depends on. Says what it did, in a line. */
export async function installDependencies(
  confinement: Confinement,
  { worktree, base, ...settings }: InstallSettings & { worktree: Worktree; base: string },
): Promise<string> {
  const { setup } = settings;
  const store = await TreeStore.borrowing(worktree);
  try {
    const change = {
      store,
      base: await listTree(worktree, base),
      head: await listTree(store, await store.snapshot(worktree)),
    };
    const line = setup ?? (await installForNode(confinement, change, settings));
    const repeat = setup ? await setUpInPlace(confinement, worktree, change, { ...settings, setup }) : undefined;
    await buildOffline(confinement, settings, repeat);
    return line ? `Installed with \`${line}\`.` : 'There is nothing to install.';
  } finally {
    await store.close();
  }
}
