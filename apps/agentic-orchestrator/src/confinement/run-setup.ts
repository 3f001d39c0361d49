import { TroikaError } from '@troika-mcp/core/validation';
import { removeBaseLeftovers } from './base-leftovers.ts';
import { type Confinement, describeEnd } from './confinement.ts';
import type { Copy } from './copy.ts';
import { downloadsFor } from './downloads.ts';
import { isManifest, withoutPrepareScripts } from './manifests.ts';
import { type InstallSettings, isInstallFailure, runInstall, SCRIPTS_OFF } from './run-install.ts';
import { differingPaths } from './tree.ts';
import type { Change } from './tree-store.ts';

/** These have package managers use what they have fetched, without first waiting for a registry. */
const OFFLINE: Record<string, string> = {
  npm_config_offline: 'true',
  pnpm_config_offline: 'true',
  CARGO_NET_OFFLINE: 'true',
  GOPROXY: 'off',
  PIP_NO_INDEX: '1',
  UV_OFFLINE: '1',
};

const IF_IT_NEEDS_THE_NETWORK =
  'If it failed for want of the network, set checks.build to the part that builds, or to false. ' +
  'A new dependency is fetched only by a plain install command in checks.setup; any other must be merged first.';

/** A setup that has yet to be run on the change. */
export interface Repeat {
  baseFailure: TroikaError | undefined;
}

/**
 * The part of a configured setup that has the network, and so sees none of the change's code. `copy` must hold the
 * base and nothing else.
 */
export async function fetchWithSetup(
  target: Confinement,
  copy: Copy,
  change: Change,
  { setup, build, signal, timeoutMs }: InstallSettings & { setup: string },
): Promise<Repeat | undefined> {
  const downloads = await downloadsFor(setup, change);
  const changed = differingPaths(change.base, change.head);
  let baseFailure: TroikaError | undefined;
  await runInstall(target, setup, { signal, timeoutMs }).catch((error: unknown) => {
    // The change may be what mends it.
    if (!isInstallFailure(error) || changed.length === 0) throw error;
    baseFailure = error;
  });
  for (const { line, tree } of downloads) {
    await copy.show(await withoutPrepareScripts(change.store, tree));
    await runInstall(target, line, { signal, timeoutMs, env: SCRIPTS_OFF });
  }
  const fetched = new Set(differingPaths(change.base, downloads.at(-1)?.tree ?? change.base));
  const isUnmet = (path: string): boolean => build === undefined || (isManifest(path) && !fetched.has(path));
  if (!baseFailure && !changed.some(isUnmet)) return undefined;
  await removeBaseLeftovers(target.folder, change);
  return { baseFailure };
}

/** Builds the code that `target` holds, with no network. Without this, checks could test a build of the base. */
export async function buildOffline(
  target: Confinement,
  { setup, build, signal, timeoutMs }: InstallSettings,
  repeat: Repeat | undefined,
): Promise<void> {
  const run = async (line: string, where: string, next?: string): Promise<void> => {
    const ran = await target.run(line, { signal, timeoutMs, env: OFFLINE });
    if (ran.code === 0) return;
    throw new TroikaError('INSTALL_FAILED', `\`${line}\` ${describeEnd(ran)}${where}:\n${ran.output}`, { next });
  };
  const next = repeat?.baseFailure
    ? `On the base, with the network, ${repeat.baseFailure.message}`
    : IF_IT_NEEDS_THE_NETWORK;
  if (setup && repeat) await run(setup, ' when run again on the change, offline', next);
  if (build) await run(build, '');
}
