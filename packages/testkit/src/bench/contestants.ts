import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { repositoryRoot, writeFiles } from '../folders.ts';

/** Installs a package outside the repository and its lockfile, once, and returns its folder. */
export function installPeer(name: string, version: string): string {
  const prefix = join(tmpdir(), `troika-peers-${userInfo().username}`, `${name.replace('/', '+')}@${version}`);
  const folder = join(prefix, 'node_modules', name);
  if (!existsSync(folder)) {
    writeFiles(prefix, { 'package.json': { private: true } });
    execFileSync('npm', ['install', '--ignore-scripts', '--silent', `${name}@${version}`], { cwd: prefix });
  }
  return folder;
}

/** Bundles a baseline or a test's fixture by the script that bundles the apps, so that neither has an advantage. */
export function bundleScript(entry: string, external: string[] = [], folder: string = repositoryRoot): string {
  const name = basename(entry, '.ts');
  const outdir = join(folder, 'node_modules/.cache/bundled', name);
  const flags = ['--outdir', outdir, ...external.flatMap((each) => ['--external', each])];
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/bundle.ts', ...flags, entry], { cwd: repositoryRoot });
  writeFiles(outdir, { 'package.json': { type: 'module' } });
  return join(outdir, `${name}.js`);
}
