import { existsSync } from 'node:fs';
import { copyFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { resolveInWorkspace } from '@troika-mcp/core/validation';
import { type Confinement, confine } from './confinement.ts';
import { cachedFolder } from './folder-cache.ts';
import { linkModules } from './link-modules.ts';
import {
  dependenciesOf,
  isInstalled,
  isManifest,
  readPackageJson,
  withBaseCommands,
  withoutPrepareScripts,
} from './manifests.ts';
import { packageManagerOf } from './package-managers.ts';
import { type InstallSettings, runInstall, SCRIPTS_OFF } from './run-install.ts';
import { differingPaths, overlay } from './tree.ts';
import type { Change } from './tree-store.ts';

const CACHE_VERSION = 1;

/**
 * Installs beside the base's code, so that nothing of the change but its manifests ever meets the network.
 * Gives the command used, if there is anything to install.
 */
export async function installForNode(
  target: Confinement,
  change: Change,
  settings: InstallSettings,
): Promise<string | undefined> {
  const { store, base, head } = change;
  const manifest = await readPackageJson(store, head);
  const isWorkspace = manifest.workspaces !== undefined || base.has('pnpm-workspace.yaml');
  if (!isWorkspace && Object.keys(dependenciesOf(manifest)).length === 0) return undefined;
  const changed = differingPaths(base, head).some(isManifest);
  const manager = packageManagerOf(base.has('package.json') ? base : head);
  const manifests = overlay(base, head, (path) => isManifest(path) && !isInstalled(path));
  const tree = changed ? await withoutPrepareScripts(store, await withBaseCommands(store, manifests, base)) : base;
  const unchanged = base.has(manager.lockfile) ? manager.frozen : manager.update;
  const line = changed ? `${manager.update} ${manager.noScripts}` : unchanged;
  const key = [CACHE_VERSION, process.version, line, [...tree].sort()];
  const installed = await cachedFolder(join(settings.cacheFolder, 'installs'), key, async (folder) => {
    // Package managers never trim their caches, so each month begins a new one.
    const month = new Date().toISOString().slice(0, 7);
    const downloads = await cachedFolder(join(settings.cacheFolder, 'downloads'), month, async () => {});
    await store.checkOut(tree, folder);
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
