import { posix } from 'node:path';
import picomatch from 'picomatch';
import { filesRunBy } from '../../confinement/files-run-by.ts';
import { isInstalled, isRegistrySetting, withBaseCommands } from '../../confinement/manifests.ts';
import { overlay, type Tree } from '../../confinement/tree.ts';
import type { Change } from '../../confinement/tree-store.ts';
import type { ChecksConfig } from '../checks-config.ts';
import { holdsTests, isCheckConfig } from '../file-kinds.ts';
import type { CheckPlan } from './detect.ts';

export interface Protection {
  /** Whether checks see the base's version of this file. */
  isProtected(path: string): boolean;
  /** Whether the file belongs to a package that the change adds, whose own settings cannot weaken anything old. */
  isInNewPackage(path: string): boolean;
}

export function protectionOf({ base, head }: Change, plan: CheckPlan, config: ChecksConfig): Protection {
  const commands = [
    config.setup || '',
    config.build || '',
    ...plan.checks.flatMap(({ steps }) => steps.map(({ command }) => command)),
  ];
  const named = new Set(commands.flatMap(filesRunBy));
  const isListed = config.protect?.length ? picomatch(config.protect, { dot: true }) : () => false;
  const isInNewPackage = (path: string): boolean => {
    const folder = `${posix.dirname(path)}/`;
    return head.has(`${folder}package.json`) && ![...base.keys()].some((old) => old.startsWith(folder));
  };
  const isProtected = (path: string): boolean =>
    isInstalled(path) ||
    isRegistrySetting(path) ||
    isListed(path) ||
    (named.has(path) && !holdsTests(path)) ||
    (isCheckConfig(path) && (base.has(path) || !isInNewPackage(path)));
  return { isProtected, isInNewPackage };
}

/** The change as its checks see it: with the base's commands and configuration. */
export function checkedTree({ store, base, head }: Change, { isProtected, isInNewPackage }: Protection): Promise<Tree> {
  // Linters skip what git ignores. Editing that list is everyday work, so it is restored without a finding.
  const isRestored = (path: string): boolean => isProtected(path) || posix.basename(path) === '.gitignore';
  return withBaseCommands(store, overlay(head, base, isRestored), base, isInNewPackage);
}
