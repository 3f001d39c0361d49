import { runGit } from '../git/run-git.ts';
import { stageAll, type Worktree } from '../git/stage-all.ts';
import type { Confinement } from './confinement.ts';
import { installForNode } from './install-for-node.ts';
import { dependenciesOf, isManifest, readPackageJson } from './manifests.ts';
import { type InstallSettings, SCRIPTS_OFF } from './run-install.ts';
import { runSetup } from './run-setup.ts';
import { type Change, differingPaths, listTree, TreeStore } from './tree-store.ts';

/** Makes the dependencies of `change.head` available in the confinement. Gives the command used, if any. */
export async function provideDependencies(
  target: Confinement,
  change: Change,
  settings: InstallSettings,
): Promise<string | undefined> {
  const { setup } = settings;
  if (setup === false) return undefined;
  const changed = differingPaths(change.base, change.head).some(isManifest);
  if (setup === undefined) {
    const manifest = await readPackageJson(change.store, change.head);
    const isWorkspace = manifest.workspaces !== undefined || change.base.has('pnpm-workspace.yaml');
    const hasAny = isWorkspace || Object.keys(dependenciesOf(manifest)).length > 0;
    return hasAny ? installForNode(target, change, settings, changed) : undefined;
  }
  await runSetup(target, setup, change, { ...settings, env: changed ? SCRIPTS_OFF : {} });
  return setup;
}

/** Installs what the worktree, as it stands, depends on. Says what it did, in a line. */
export async function installDependencies(
  confinement: Confinement,
  { worktree, base, ...settings }: InstallSettings & { worktree: Worktree; base: string },
): Promise<string> {
  if (settings.setup) {
    // Earlier commands could have left a program or a setting for the setup to find, once it has the network.
    await stageAll(worktree);
    await Promise.all([runGit(worktree, ['clean', '-ffdxq']), confinement.emptyScratch()]);
  }
  const store = await TreeStore.borrowing(worktree);
  try {
    const change = {
      store,
      base: await listTree(worktree, base),
      head: await listTree(store, await store.snapshot(worktree)),
    };
    const line = await provideDependencies(confinement, change, settings);
    return line ? `Installed with \`${line}\`.` : 'There is nothing to install.';
  } finally {
    await store.close();
  }
}
