import { isRequirements, withDependencyLists } from './dependency-lists.ts';
import { anywhere } from './manifests.ts';
import { packageManagerOf } from './package-managers.ts';
import { differingPaths, overlay, type Tree } from './tree.ts';
import type { Change } from './tree-store.ts';

/** A command that fetches a change's dependencies and runs nothing of it, with the files that it is to see. */
export interface Download {
  line: string;
  tree: Tree;
}

interface Downloader {
  command: RegExp;
  reads(path: string): boolean;
  fetchOnly(command: string, base: Tree): string;
}

const isCargoManifest = anywhere('Cargo.toml');

/** Python's come first: they may build the base's own package, and its build may call any of the others. */
const DOWNLOADERS: Downloader[] = [
  {
    command: /^(\S*\/)?(pip3?|python[\d.]* -m pip|uv pip) install /,
    reads: isRequirements,
    fetchOnly: (command) => command,
  },
  {
    command: /^uv sync\b/,
    reads: anywhere('uv.lock'),
    fetchOnly: (command) => `${command.replace(/ --(locked|frozen)\b/g, '')} --frozen --no-install-workspace`,
  },
  { command: /^go (mod|build|install)\b/, reads: anywhere('go.mod go.sum'), fetchOnly: () => 'go mod download' },
  {
    command: /^(npm ci|(npm|pnpm|yarn|bun) (install|i))( |$)|^yarn( --[\w=-]+)*$/,
    reads: anywhere('package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb'),
    fetchOnly: (command, base) =>
      `${command} ${command.startsWith('yarn') ? packageManagerOf(base).noScripts : '--ignore-scripts'}`,
  },
  {
    command: /^cargo (fetch|build|check|test)\b/,
    reads: anywhere('Cargo.toml Cargo.lock'),
    fetchOnly: () => 'cargo fetch',
  },
];

const ONE_COMMAND = /^[\w ./=:@,[\]'"-]+$/;
const SETS_THE_SCENE = /^(cd \S+|\. \S+\/activate)$/;

/** Those commands of `setup` that can fetch what the change's manifests add. Each tree includes the one before. */
export async function downloadsFor(setup: string, change: Change): Promise<Download[]> {
  const { base, head } = change;
  const commands = setup
    .split('&&')
    .map((command) => command.trim())
    .filter((command) => ONE_COMMAND.test(command));
  // Cargo.toml can name a build script, but `cargo fetch` runs none.
  const offered = overlay(await withDependencyLists(change), head, isCargoManifest);
  const changed = differingPaths(base, offered);
  let tree = base;
  return DOWNLOADERS.flatMap(({ command: known, reads, fetchOnly }) => {
    if (!changed.some(reads) || !commands.some((command) => known.test(command))) return [];
    const steps = commands.flatMap((command) => {
      if (known.test(command)) return fetchOnly(command, base);
      return SETS_THE_SCENE.test(command) ? command : [];
    });
    tree = overlay(tree, offered, reads);
    return { line: steps.join(' && '), tree };
  });
}
