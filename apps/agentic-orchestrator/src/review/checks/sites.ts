import { existsSync, realpathSync, statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Confinement, confine } from '../../confinement/confinement.ts';
import { Copy } from '../../confinement/copy.ts';
import { withDependencyLists } from '../../confinement/dependency-lists.ts';
import { cachedFolder } from '../../confinement/folder-cache.ts';
import { installForNode } from '../../confinement/install-for-node.ts';
import { installScripts } from '../../confinement/install-scripts.ts';
import { linkModules } from '../../confinement/link-modules.ts';
import { isManifest, isPackageJson } from '../../confinement/manifests.ts';
import { privateCopy } from '../../confinement/private-copy.ts';
import { type InstallSettings, isInstallFailure } from '../../confinement/run-install.ts';
import { buildOffline, fetchWithSetup } from '../../confinement/run-setup.ts';
import { overlay, type Tree } from '../../confinement/tree.ts';
import type { Change } from '../../confinement/tree-store.ts';
import { isCheckConfig } from '../file-kinds.ts';
import type { Reported } from '../reports/reported.ts';
import type { Check, CheckPlan } from './detect.ts';
import { runCheck, type Site } from './run-check.ts';

export interface SiteSettings extends InstallSettings {
  plan: CheckPlan;
  hidden: readonly string[];
  /** The user's own checkout, whose installed dependencies may be borrowed. */
  checkout: string | undefined;
  covered: readonly string[];
}

export interface OpenSite extends Site {
  installedWith: string | undefined;
  borrowsModules: boolean;
  /** Takes the change's code away while `work` has the network. Not after `build`, which may leave some anywhere. */
  withoutCode<Result>(work: (shown: Tree) => Promise<Result>): Promise<Result>;
  /** The first of this copy's code to run. Rejects with `INSTALL_FAILED` if a configured command fails. */
  build(): Promise<void>;
}

const CACHE_VERSION = 1;

class BaseFailure extends Error {}

/** A linked package needs the rest of the `node_modules` that it is in. */
const withItsDependencies = (path: string): string => realpathSync(path).replace(/(?<=\/node_modules)\/.*/, '');

function borrowModules(checkout: string, confinement: Confinement, tree: Tree): void {
  const { folders, outside } = linkModules(checkout, confinement.folder, tree);
  const linked = outside.filter((path) => existsSync(path)).flatMap((path) => [path, withItsDependencies(path)]);
  confinement.allowReading([...folders, ...linked]);
}

/** Differs after an install anywhere in the checkout, which may change what a check finds in the base. */
function installationMark(checkout: string, tree: Tree): unknown[] {
  const folders = [...tree.keys()].filter(isPackageJson).map((path) => join(checkout, dirname(path), 'node_modules'));
  return folders.map((folder) => [folder, statSync(folder, { throwIfNoEntry: false })?.mtimeMs]);
}

/** The private copies that checks run in. What the author's worktree has installed or ignores plays no part. */
export class Sites {
  readonly #change: Change;
  readonly #settings: SiteSettings;
  readonly #borrowed: string | undefined;
  readonly #closers: (() => Promise<void>)[] = [];
  #base: Promise<Site> | undefined;

  constructor(change: Change, settings: SiteSettings) {
    const { checkout, setup } = settings;
    this.#change = change;
    this.#settings = settings;
    this.#borrowed = checkout && !setup && existsSync(join(checkout, 'node_modules')) ? checkout : undefined;
  }

  /** `tree`, with the dependencies that `declared` names. Rejects with `INSTALL_FAILED` if they cannot be had. */
  async open(tree: Tree, declared: Tree = this.#change.head): Promise<OpenSite> {
    const settings = this.#settings;
    const { hidden, plan, covered, setup, signal, timeoutMs } = settings;
    const { store, base } = this.#change;
    const first = setup ? base : tree;
    const place = [settings.checkout, tree === base];
    const { folder, release } = await privateCopy(store, first, join(settings.cacheFolder, 'copies'), place);
    this.#closers.push(release);
    const confinement = await confine(folder, { hidden });
    this.#closers.push(() => confinement.close());
    const copy = new Copy(store, folder, first);
    // A file such as pyproject.toml is the change's for the install, and the base's for the checks.
    const servesBoth = (path: string): boolean => tree.has(path) && isManifest(path) && isCheckConfig(path);
    const change = { store, base, head: overlay(tree, declared, servesBoth) };
    const repeat = setup ? await fetchWithSetup(confinement, copy, change, { ...settings, setup }) : undefined;
    await copy.show(tree);
    if (this.#borrowed) borrowModules(this.#borrowed, confinement, tree);
    const installs = setup === undefined && !this.#borrowed;
    return {
      ...{ confinement, tree, plan, covered, signal, timeoutMs },
      installedWith: installs ? await installForNode(confinement, change, settings) : setup || undefined,
      borrowsModules: this.#borrowed !== undefined,
      async withoutCode(work) {
        const lists = await withDependencyLists(change);
        return copy.showing(lists, () => work(lists));
      },
      async build() {
        // What the base's install scripts generate is redone on this code. A check will miss what fails.
        for (const line of setup === undefined ? await installScripts(store, tree) : []) {
          await confinement.run(line, { signal, timeoutMs });
        }
        await copy.showing(change.head, () => buildOffline(confinement, settings, repeat));
      },
    };
  }

  base(): Promise<Site> {
    this.#base ??= this.open(this.#change.base, this.#change.base).then(async (site) => {
      await site.build();
      return { ...site, covered: [] };
    });
    return this.#base;
  }

  /** What `check` finds in the base; nothing, if it cannot run there. Kept on disk, except for advisories, which age. */
  async baseIssues(check: Check): Promise<Reported[]> {
    const measure = async (): Promise<Reported[]> => {
      const { issues, failure } = await runCheck(check, await this.base());
      if (failure && issues.length === 0) throw new BaseFailure();
      return issues;
    };
    const { cacheFolder, setup, build, signal } = this.#settings;
    try {
      if (check.name === 'audit') return await measure();
      const installed = this.#borrowed && installationMark(this.#borrowed, this.#change.base);
      const key = [CACHE_VERSION, process.version, check, setup, build, installed, [...this.#change.base]];
      const folder = await cachedFolder(join(cacheFolder, 'base-results'), key, async (empty) =>
        writeFile(join(empty, 'issues.json'), JSON.stringify(await measure())),
      );
      return JSON.parse(await readFile(join(folder, 'issues.json'), 'utf8'));
    } catch (error) {
      if (!signal?.aborted && (error instanceof BaseFailure || isInstallFailure(error))) return [];
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#closers.map((close) => close()));
  }
}
