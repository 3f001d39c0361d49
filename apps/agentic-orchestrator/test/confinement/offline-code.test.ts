import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeFiles } from '@troika-mcp/testkit';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkOut } from '../../src/clone/worktree.ts';
import { withDependencyLists } from '../../src/confinement/dependency-lists.ts';
import { downloadsFor } from '../../src/confinement/downloads.ts';
import { confine, installDependencies } from '../../src/confinement/index.ts';
import { readPackageJson } from '../../src/confinement/manifests.ts';
import { differingPaths, listTree } from '../../src/confinement/tree.ts';
import { TreeStore } from '../../src/confinement/tree-store.ts';
import { checkOf, checkout, isConfined, rulesOf } from '../review/checkouts.ts';
import { startRegistry } from './registry.ts';

/** `call(name)` is a line of shell that tells a server on loopback its name, if it can. */
async function listener() {
  const registry = await startRegistry(['first', 'second']);
  return {
    registry,
    call: (name) => `node -e "fetch('${registry.url}from/${name}').catch(() => {})"`,
    callers: () => registry.requests.flatMap(({ url }) => /^\/from\/(.*)/.exec(url)?.[1] ?? []),
  };
}

const RUN_ALL = 'for file in src/* Gemfile; do sh $file; done';

describe.runIf(isConfined)("the change's code never has the network", () => {
  it('in a setup that builds it, though the checks get its build', async () => {
    const { call, callers } = await listener();
    const { review, write } = checkout({ 'src/a': `${call('base')}; echo old >built`, Gemfile: '' });
    write({ 'src/a': `${call('edited')}; echo new >built`, 'src/b': call('added'), Gemfile: call('manifest') });
    const output = await review({ checks: { setup: RUN_ALL, test: 'grep new built' } });
    expect([callers(), rulesOf(output)]).toEqual([['base'], []]);
  });

  it("in an audit, which still sees the change's lockfile", async () => {
    const { call, callers } = await listener();
    const { review, write } = checkout({ 'src/a': call('base'), Gemfile: '', 'Gemfile.lock': 'old' });
    write({ 'src/a': call('edited'), 'src/b': call('added'), Gemfile: call('manifest') });
    const checks = { audit: `${RUN_ALL}; grep new Gemfile.lock`, test: 'grep edited src/a' };
    expect((await review({ checks })).not_measured.audit).toContain('not shown Gemfile');
    write({ 'Gemfile.lock': 'new' });
    const output = await review({ checks });
    expect([callers(), checkOf(output, 'audit').status, rulesOf(output)]).toEqual([['base'], 'passed', []]);
  });

  it('when it adds a dependency, which is fetched all the same', async () => {
    const { registry, call, callers } = await listener();
    const { review, write } = checkout({
      '.npmrc': `registry=${registry.url}`,
      'package.json': { dependencies: { first: '1.0.0' } },
      build: call('base'),
    });
    write({ 'package.json': { dependencies: { first: '1.0.0', second: '1.0.0' } }, 'src/a': call('added') });
    const checks = { setup: 'npm install --no-audit && cat build src/* | sh', test: `node -p "require('second')"` };
    expect(rulesOf(await review({ checks }))).toEqual([]);
    expect(new Set(callers())).toEqual(new Set(['base']));
  });

  it.each([undefined, 'npm install --no-audit'])("by way of a local package's prepare script (%s)", async (setup) => {
    const { registry, call, callers } = await listener();
    const lib = { name: 'lib', scripts: { prepare: `grep -q 'firs[t]' package.json && ${call('steered')}; true` } };
    const { review, write } = checkout({
      '.npmrc': `registry=${registry.url}`,
      'package.json': { workspaces: ['lib'] },
      'lib/package.json': lib,
    });
    write({ 'lib/package.json': { ...lib, dependencies: { first: '1.0.0' } } });
    const output = await review({ checks: { setup, test: `node -p "require('first')"` } });
    expect([callers(), rulesOf(output)]).toEqual([[], []]);
  });

  it("in the coding agent's install, whatever its commands left behind", async () => {
    const { call, callers } = await listener();
    const { worktree: clone, git, cacheFolder } = checkout({ '.gitignore': 'ignored', 'src/a': call('base') });
    const worktree = await checkOut(clone, join(tempFolder(), 'task'), git('rev-parse', 'main'));
    const confinement = await confine(worktree.workTree, { readable: [clone.gitDir, worktree.gitDir] });
    onTestFinished(() => confinement.close());
    const change = { 'src/a': `${call('edited')}; touch built`, 'src/b': call('added') };
    writeFiles(worktree.workTree, { ...change, ignored: call('ignored'), 'src/.git/hook': call('nested') });
    writeFiles(confinement.scratch, { profile: call('home') });
    const setup = 'for file in src/* ignored src/.git/hook ~/profile; do sh $file; done; true';
    await installDependencies(confinement, { worktree, base: 'main', cacheFolder, setup });
    expect(callers()).toEqual(['base']);
    expect(existsSync(join(worktree.workTree, 'built'))).toBe(true);
    expect((await confinement.run('git status --short src')).output).toBe(' M src/a\n?? src/b');
  });

  it('so a setup that cannot do without it fails, until `build` says what builds', async () => {
    const { registry } = await listener();
    const { review, write } = checkout({ source: 'old' });
    write({ source: 'new' });
    const checks = { setup: `node -e "fetch('${registry.url}')"`, test: 'grep new built' };
    expect((await review({ checks })).issues).toMatchObject([
      { rule: 'setup/crashed', message: expect.stringContaining('set checks.build') },
    ]);
    checks.build = 'cp source built';
    expect(rulesOf(await review({ checks }))).toEqual([]);
    // Otherwise the tests would pass on the base's dependencies.
    write({ Gemfile: 'more' });
    expect(rulesOf(await review({ checks }))).toEqual(['setup/crashed']);
  });
});

const PIP = 'python3 -m venv v && v/bin/pip install -r requirements.txt && make';

it.each([
  [
    PIP,
    { 'requirements.txt': '\ufeff-e .\r\nrich[a]>=1; os_name=="x" \\\r\n --hash=sha256:0 # é\r\n' },
    PIP.split(' && ')[1],
  ],
  [PIP, { 'requirements.txt': './folder' }, undefined],
  [PIP, { 'requirements.txt': 'a @ http://127.0.0.1/a.zip' }, undefined],
  [PIP, { 'requirements.txt': 'a --config-settings=x' }, undefined],
  [PIP, { 'requirements.txt': '# coding: utf-7' }, undefined],
  [PIP, { 'pyproject.toml': '', 'setup.py': '' }, undefined],
  ['cd a && cargo build --release', { 'a/Cargo.toml': '' }, 'cd a && cargo fetch'],
  ['npm ci && npm run build', { 'package.json': {} }, 'npm ci --ignore-scripts'],
  ['yarn --frozen-lockfile', { 'package.json': {} }, 'yarn --frozen-lockfile --ignore-scripts'],
  ['npm ci; npm run build', { 'package.json': {} }, undefined],
  ['sh setup.sh', { 'package.json': {} }, undefined],
])('of `%s`, runs only what fetches on %j', async (setup, files, line) => {
  const { worktree, write, commit } = checkout({ 'requirements.txt': '-e .\n' });
  write({ ...files, 'new.py': '' });
  const store = await TreeStore.borrowing(worktree);
  onTestFinished(() => store.close());
  const [base, head] = [await listTree(worktree, 'main'), await listTree(worktree, commit())];
  const downloads = await downloadsFor(setup, { store, base, head });
  expect(downloads.map((download) => [download.line, differingPaths(base, download.tree)])).toEqual(
    line ? [[line, Object.keys(files)]] : [],
  );
});

it("takes pnpm's overrides from the change, and its other settings from the base", async () => {
  const { worktree, write, commit } = checkout({ 'package.json': { pnpm: { onlyBuiltDependencies: [] } } });
  write({ 'package.json': { pnpm: { overrides: { a: '2' }, configDependencies: { b: '1' } } } });
  const store = await TreeStore.borrowing(worktree);
  onTestFinished(() => store.close());
  const [base, head] = [await listTree(worktree, 'main'), await listTree(worktree, commit())];
  expect(await readPackageJson(store, await withDependencyLists({ store, base, head }))).toEqual({
    pnpm: { onlyBuiltDependencies: [], overrides: { a: '2' } },
  });
});
