import type { Tree } from './tree.ts';

export interface PackageManager {
  lockfile: string;
  /** Installs exactly what the lockfile says. */
  frozen: string;
  /** Installs what the manifests say, and brings the lockfile up to date. */
  update: string;
  noScripts: string;
  /** Absent where we cannot read the report. */
  audit?: string;
  env?: Record<string, string>;
}

const npm = (lockfile: string): PackageManager => ({
  lockfile,
  frozen: 'npm ci --no-audit --no-fund',
  update: 'npm install --no-audit --no-fund',
  noScripts: '--ignore-scripts',
  audit: 'npm audit --json',
});

const bun = (lockfile: string): PackageManager => ({
  lockfile,
  frozen: 'bun install --frozen-lockfile',
  update: 'bun install',
  noScripts: '--ignore-scripts',
});

const PNPM: PackageManager = {
  lockfile: 'pnpm-lock.yaml',
  frozen: 'pnpm install --frozen-lockfile',
  update: 'pnpm install --no-frozen-lockfile',
  noScripts: '--ignore-scripts',
  audit: 'pnpm audit --json',
};

const YARN_CLASSIC: PackageManager = {
  lockfile: 'yarn.lock',
  frozen: 'yarn install --frozen-lockfile',
  update: 'yarn install',
  noScripts: '--ignore-scripts',
  audit: 'yarn audit --json',
};

const YARN: PackageManager = {
  lockfile: 'yarn.lock',
  frozen: 'yarn install --immutable',
  update: 'yarn install --no-immutable',
  noScripts: '--mode=skip-build',
  env: { YARN_NODE_LINKER: 'node-modules' },
};

export function packageManagerOf(tree: Tree): PackageManager {
  const yarn = tree.has('.yarnrc.yml') ? YARN : YARN_CLASSIC;
  const known = [PNPM, yarn, bun('bun.lock'), bun('bun.lockb'), npm('npm-shrinkwrap.json')];
  const locked = known.find(({ lockfile }) => tree.has(lockfile));
  return locked ?? (tree.has('pnpm-workspace.yaml') ? PNPM : npm('package-lock.json'));
}
