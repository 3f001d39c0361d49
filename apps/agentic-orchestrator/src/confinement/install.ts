import { TroikaError } from '@troika-mcp/core/validation';
import type { Worktree } from '../git/stage-all.ts';
import type { Confinement } from './confinement.ts';
import { filesRunBy } from './files-run-by.ts';
import { installForNode } from './install-for-node.ts';
import { dependenciesOf, isManifest, isRegistrySetting, readPackageJson, withBaseCommands } from './manifests.ts';
import { type InstallSettings, runInstall, SCRIPTS_OFF } from './run-install.ts';
import { type Change, differingPaths, listTree, TreeStore } from './tree-store.ts';

/** A configured setup runs in place, with the network, so all that steers it must be as the base has it. */
async function refuseEditedSetup(setup: string, { store, base, head }: Change): Promise<void> {
  const run = filesRunBy(setup);
  const runsScripts = /\b(npm run|pnpm|yarn|bun)\b/.test(setup);
  const editedScripts = runsScripts
    ? differingPaths(head, await withBaseCommands(store, head, base, (path) => !base.has(path)))
    : [];
  const [path] = [
    ...differingPaths(base, head).filter((path) => isRegistrySetting(path) || run.includes(path)),
    ...editedScripts,
  ];
  if (path === undefined) return;
  throw new TroikaError('INSTALL_FAILED', `${path} differs from the base, and would steer \`${setup}\`.`, {
    next: 'Undo that edit.',
  });
}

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
  await refuseEditedSetup(setup, change);
  await runInstall(target, setup, { ...settings, env: changed ? SCRIPTS_OFF : {} });
  return setup;
}

/** Installs what the worktree, as it stands, depends on. Says what it did, in a line. */
export async function installDependencies(
  confinement: Confinement,
  { worktree, base, ...settings }: InstallSettings & { worktree: Worktree; base: string },
): Promise<string> {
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
