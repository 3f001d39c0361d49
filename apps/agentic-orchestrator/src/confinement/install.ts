import { existsSync } from 'node:fs';
import { copyFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { resolveInWorkspace, TroikaError } from '@troika-mcp/core/validation';
import type { Worktree } from '../git/stage-all.ts';
import { type ConfinedOptions, type Confinement, confine, describeEnd } from './confinement.ts';
import { cachedFolder } from './folder-cache.ts';
import { linkModules } from './link-modules.ts';
import {
  dependenciesOf,
  isInstalled,
  isManifest,
  isRegistrySetting,
  readPackageJson,
  withBaseCommands,
} from './manifests.ts';
import { packageManagerOf } from './package-managers.ts';
import { differingPaths, listTree, overlay, type Tree, TreeStore } from './tree-store.ts';

export interface InstallSettings {
  /** The configured command. Without one, a Node project's own package manager is used. */
  setup?: string | false | undefined;
  cacheFolder: string;
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
}

/** `head` is what the confinement's folder holds. */
export interface Change {
  store: TreeStore;
  base: Tree;
  head: Tree;
}

const CACHE_VERSION = 1;

const SCRIPTS_OFF: Record<string, string> = {
  npm_config_ignore_scripts: 'true',
  pnpm_config_ignore_scripts: 'true',
  YARN_ENABLE_SCRIPTS: 'false',
  PIP_ONLY_BINARY: ':all:',
  UV_NO_BUILD: '1',
};

export function isInstallFailure(error: unknown): error is TroikaError {
  return error instanceof TroikaError && error.code === 'INSTALL_FAILED';
}

async function runInstall(confinement: Confinement, line: string, options: ConfinedOptions): Promise<void> {
  const ran = await confinement.run(line, { ...options, network: true });
  if (ran.code !== 0) throw new TroikaError('INSTALL_FAILED', `\`${line}\` ${describeEnd(ran)}:\n${ran.output}`);
}

/** Installs beside the base's code, so that nothing of the change but its manifests ever meets the network. */
async function installForNode(
  target: Confinement,
  change: Change,
  settings: InstallSettings,
  changed: boolean,
): Promise<string> {
  const { store, base, head } = change;
  const manager = packageManagerOf(base.has('package.json') ? base : head);
  const tree = await withBaseCommands(
    store,
    overlay(base, head, (path) => isManifest(path) && !isInstalled(path)),
    base,
  );
  const unchanged = base.has(manager.lockfile) ? manager.frozen : manager.update;
  const line = changed ? `${manager.update} ${manager.noScripts}` : unchanged;
  const key = [CACHE_VERSION, process.version, line, [...tree].sort()];
  const installed = await cachedFolder(join(settings.cacheFolder, 'installs'), key, async (folder) => {
    const downloads = join(settings.cacheFolder, 'downloads');
    await Promise.all([store.checkOut(tree, folder), mkdir(downloads, { recursive: true })]);
    const caches = {
      npm_config_cache: join(downloads, 'npm'),
      COREPACK_HOME: join(downloads, 'corepack'),
      XDG_CACHE_HOME: downloads,
    };
    const env = { ...caches, ...manager.env, ...(changed && SCRIPTS_OFF) };
    const confinement = await confine(folder, { hidden: target.hidden });
    await runInstall(confinement, line, { ...settings, env, writable: [downloads] }).finally(() => confinement.close());
  });
  linkModules(installed, target.folder, head);
  target.allowReading([installed]);
  if (changed && head.has(manager.lockfile) && existsSync(join(installed, manager.lockfile))) {
    const lockfile = join(target.folder, manager.lockfile);
    // Removed first: a copy would write through a link.
    await rm(lockfile, { force: true });
    await copyFile(resolveInWorkspace(installed, installed, manager.lockfile, 'lockfile'), lockfile);
  }
  return line;
}

/** Makes the dependencies of `change.head` available in the confinement. Gives the command used, if any. */
export async function provideDependencies(
  target: Confinement,
  change: Change,
  settings: InstallSettings,
): Promise<string | undefined> {
  const { setup } = settings;
  if (setup === false) return undefined;
  const edited = differingPaths(change.base, change.head);
  const changed = edited.some(isManifest);
  if (setup === undefined) {
    const manifest = await readPackageJson(change.store, change.head);
    const isWorkspace = manifest.workspaces !== undefined || change.base.has('pnpm-workspace.yaml');
    const hasAny = isWorkspace || Object.keys(dependenciesOf(manifest)).length > 0;
    return hasAny ? installForNode(target, change, settings, changed) : undefined;
  }
  const redirected = edited.find(isRegistrySetting);
  if (redirected) {
    throw new TroikaError(
      'INSTALL_FAILED',
      `${redirected} differs from the base, whose registry settings are binding.`,
      {
        next: 'Undo that edit.',
      },
    );
  }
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
