import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { repositoryRoot, tempFolder, writeFiles } from '@troika-mcp/testkit';
import { sandboxStatus } from '../../src/confinement/index.ts';
import { reviewChange } from '../../src/review/index.ts';

const sandbox = await sandboxStatus();
export const isConfined = sandbox.state === 'confined';
if (!isConfined) {
  if (process.env.CI) throw new Error(sandbox.detail);
  console.warn('There is no sandbox here: checks run unconfined, and tests of the confinement are skipped.');
  process.env.AGENTIC_SANDBOX = 'none';
}

/** Put together here, so that this file holds no secret. */
export const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');

/** A repository with `files` committed on `main`, and another branch checked out. */
export function checkout(files) {
  const workTree = tempFolder(files);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: workTree,
      encoding: 'utf8',
    }).trim();
  const commit = (message = 'Change') => {
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '-m', message);
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet', '--initial-branch=main');
  commit('Base');
  git('switch', '--quiet', '--create', 'work');
  const worktree = { gitDir: join(workTree, '.git'), workTree };
  const cacheFolder = tempFolder();
  return {
    worktree,
    cacheFolder,
    git,
    commit,
    path: (name) => join(workTree, name),
    write: (changes) => writeFiles(workTree, changes),
    review: async (options) => (await reviewChange({ worktree, base: 'main', cacheFolder, ...options })).output,
  };
}

/** Installs this repository's own Vitest, TypeScript and Biome in a checkout, by links. */
export function linkTools(repository) {
  const links = {
    '.bin/vitest': '../vitest/vitest.mjs',
    '.bin/tsc': '../typescript/bin/tsc',
    '.bin/biome': '../@biomejs/biome/bin/biome',
  };
  for (const name of ['vitest', '@vitest/coverage-v8', 'typescript', '@biomejs/biome']) {
    links[name] = realpathSync(join(repositoryRoot, 'node_modules', name));
  }
  for (const [name, target] of Object.entries(links)) {
    const link = repository.path(`node_modules/${name}`);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
  }
}

export const rulesOf = (review) => review.issues.map(({ rule }) => rule);
export const checkOf = (review, name) => review.checks.find((check) => check.name === name);
