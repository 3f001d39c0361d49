import { existsSync, realpathSync, statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Confinement, confine } from '../../confinement/confinement.ts';
import { cachedFolder } from '../../confinement/folder-cache.ts';
import { provideDependencies } from '../../confinement/install.ts';
import { linkModules } from '../../confinement/link-modules.ts';
import { isManifest, isPackageJson } from '../../confinement/manifests.ts';
import { type InstallSettings, isInstallFailure } from '../../confinement/run-install.ts';
import { removeFolder, temporaryFolder } from '../../confinement/temporary-folder.ts';
import { type Change, overlay, type Tree } from '../../confinement/tree-store.ts';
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
}

const CACHE_VERSION = 1;

class BaseFailure extends Error {}

/** A linked package needs the rest of the `node_modules` that it is in. */
const withItsDependencies = (path: string): string => realpathSync(path).replace(/(?<=\/node_modules)\/.*/, '');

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
  readonly #opened: Confinement[] = [];
  #base: Promise<Site> | undefined;

  constructor(change: Change, settings: SiteSettings) {
    const { checkout, setup } = settings;
    this.#change = change;
    this.#settings = settings;
    this.#borrowed = checkout && !setup && existsSync(join(checkout, 'node_modules')) ? checkout : undefined;
  }

  /** `tree`, with the dependencies that `declared` names. Rejects with `INSTALL_FAILED` if they cannot be had. */
  async open(tree: Tree, declared: Tree = this.#change.head): Promise<OpenSite> {
    const { hidden, plan, covered, signal, timeoutMs } = this.#settings;
    const folder = await temporaryFolder();
    const confinement = await confine(folder, { hidden }).catch(async (error: unknown) => {
      await removeFolder(folder);
      throw error;
    });
    this.#opened.push(confinement);
    // A file such as pyproject.toml is the change's for the install, and the base's for the checks.
    const servesBoth = (path: string): boolean => tree.has(path) && isManifest(path) && isCheckConfig(path);
    const { store, base } = this.#change;
    const head = overlay(tree, declared, servesBoth);
    await store.checkOut(head, folder);
    let installedWith: string | undefined;
    if (this.#borrowed) {
      const { folders, outside } = linkModules(this.#borrowed, folder, tree);
      confinement.allowReading([
        ...folders,
        ...outside.filter((path) => existsSync(path)).flatMap((path) => [path, withItsDependencies(path)]),
      ]);
    } else {
      installedWith = await provideDependencies(confinement, { store, base, head }, this.#settings);
    }
    if (head !== tree)
      await store.checkOut(new Map([...tree].filter(([path, entry]) => head.get(path) !== entry)), folder);
    return { confinement, tree, plan, covered, signal, timeoutMs, installedWith };
  }

  /** Redoes, offline and on this copy's code, what the base's install scripts generate. A check will miss what fails. */
  async prepare({ confinement, plan, signal, timeoutMs }: Site): Promise<void> {
    if (this.#settings.setup !== undefined) return;
    for (const line of [plan.scripts.postinstall, plan.scripts.prepare]) {
      if (typeof line === 'string') await confinement.run(line, { signal, timeoutMs });
    }
  }

  base(): Promise<Site> {
    this.#base ??= this.open(this.#change.base, this.#change.base).then(async (site) => {
      await this.prepare(site);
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
    const { cacheFolder, setup, signal } = this.#settings;
    try {
      if (check.name === 'audit') return await measure();
      const installed = this.#borrowed && installationMark(this.#borrowed, this.#change.base);
      const key = [CACHE_VERSION, process.version, check, setup, installed, [...this.#change.base]];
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
    await Promise.all(this.#opened.flatMap((confinement) => [confinement.close(), removeFolder(confinement.folder)]));
  }
}
