import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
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

/** Bundles a small server, such as a baseline or a test's fixture, and returns the script. */
export function bundleScript(entry: string, external: string[] = [], folder: string = repositoryRoot): string {
  const outfile = join(folder, 'node_modules/.cache/bundled', `${basename(entry, '.ts')}.mjs`);
  buildSync({
    entryPoints: [entry],
    outfile,
    external,
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    minifySyntax: true,
    nodePaths: [join(repositoryRoot, 'packages/testkit/node_modules')],
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  });
  return outfile;
}
