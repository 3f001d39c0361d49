import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { findProgram } from '../process/find-program.ts';
import type { Server } from './servers.ts';

/** Folders that a shell or a package manager puts on `PATH` for a while. */
const PASSING = /fnm_multishells|node_modules|[\\/]xfs-/;
/** The throw-away project in which npx or `pnpm dlx` installs a package. */
const RUNNER_CACHE = /^.*[\\/](?:_npx[\\/][^\\/]+|dlx[\\/][\da-z]{26,}[\\/][^\\/]+)(?=[\\/]node_modules[\\/])/;

export function lastingPath(): string {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((each) => isAbsolute(each) && !PASSING.test(each));
  return [...new Set([...folders, dirname(process.execPath)])].join(delimiter);
}

/** This Node, by its name on `PATH` if it has one: a link such as Homebrew's outlasts an upgrade. */
export function nodePath(): string {
  const named = findProgram('node', process.cwd(), { ...process.env, PATH: lastingPath() });
  return named && realpathSync(named) === realpathSync(process.execPath) ? named : process.execPath;
}

/** The arguments with which npx fetches the same package again, if the server was started from such a cache. */
function npxArguments({ name, script }: Server): string[] | undefined {
  const cache = RUNNER_CACHE.exec(script)?.[0];
  if (cache === undefined) return undefined;
  const manifest: { dependencies: Record<string, string> } = JSON.parse(
    readFileSync(join(cache, 'package.json'), 'utf8'),
  );
  const specs = Object.entries(manifest.dependencies).map(([dependency, range]) => {
    if (range.startsWith('file:')) return resolve(cache, range.slice('file:'.length));
    return /[:/]/.test(range) ? range : `${dependency}@${range.replace(/^\^/, '')}`;
  });
  return ['--yes', '--prefer-offline', ...specs.map((spec) => `--package=${spec}`), name];
}

/** npx's own script, since the command finds Node only through `PATH`, and on Windows needs a shell. */
function npxScript(): string {
  const folder = dirname(process.execPath);
  const bundled = ['../lib', '.'].map((way) => join(folder, way, 'node_modules/npm/bin/npx-cli.js')).find(existsSync);
  return bundled ?? join(dirname(String(process.env.npm_execpath)), 'npx-cli.js');
}

/** The words that start a server. A cache is never named, as it may be emptied at any time. */
export function launcherOf(server: Server, shared: boolean): string[] {
  const viaNpx = npxArguments(server);
  if (shared) return viaNpx ? ['npx', ...viaNpx] : [server.name];
  return [nodePath(), ...(viaNpx ? [npxScript(), ...viaNpx] : [server.script])];
}
