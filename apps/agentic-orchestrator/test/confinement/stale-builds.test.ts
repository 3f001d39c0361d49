import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { checkout } from '../review/checkouts.ts';

it('leaves no build of a deleted file, but rebuilds its namesakes and spares dependencies', async () => {
  const { review, git } = checkout({ 'src/a.ts': '', 'src/inner/a.ts': '', 'src/b.ts': '' });
  git('rm', 'src/a.ts');
  const fetch = 'if [ -f src/a.ts ]; then mkdir node_modules vendor; touch node_modules/a.js vendor/a.js; fi';
  const compile =
    'mkdir -p dist/inner; for file in $(cd src; find . -type f); do touch dist/$(echo $file | sed s,ts,js,); done';
  const setup = `${fetch}; [ -f dist/x.tsbuildinfo ] || { ${compile}; touch dist/x.tsbuildinfo; }`;
  const test = '[ ! -f dist/a.js ] && ls dist/inner/a.js dist/b.js src/inner/a.ts node_modules/a.js vendor/a.js';
  expect((await review({ checks: { setup, test } })).issues).toEqual([]);
});

const SCRIPT = { scripts: { postinstall: 'true' } };

it.each([
  ['.pnpm-workspace-state-v1.json', {}, 'new'],
  ['.yarn-integrity', { 'lib/package.json': SCRIPT }, 'new'],
  ['.yarn-integrity', { 'package.json': { dependencies: { lib: 'file:lib' } } }, 'new'],
  ['.yarn-state.yml', { 'package.json': SCRIPT, '.yarnrc.yml': '' }, 'new'],
  ['.yarn-integrity', { 'package.json': SCRIPT }, 'old'],
])('repeats an install that %s would skip, if it must: %j', async (record, files, installed) => {
  const { review, write } = checkout({ 'package.json': {}, 'yarn.lock': '', source: 'old', ...files });
  write({ source: 'new' });
  const setup = `mkdir -p node_modules; cp -n source node_modules/${record}; true`;
  const checks = { setup, audit: false, test: `grep ${installed} node_modules/${record}` };
  expect((await review({ checks })).issues).toEqual([]);
});

it.each([
  ['pnpm', '.pnpm/lib@file+lib/node_modules/lib', '.pnpm/lib@file+lib/node_modules/needed'],
  ['Yarn', 'lib', 'lib/node_modules/needed'],
])('tests a `file:` dependency as the change has it, not as %s copied it', async (_, copy, needed) => {
  const { review, write, path } = checkout({
    '.gitignore': 'node_modules',
    'package.json': { dependencies: { lib: 'file:./lib/' } },
    'lib/package.json': { name: 'lib' },
    'lib/index.js': '',
  });
  write({
    'lib/index.js': 'console.log("new", require("needed"))',
    [`node_modules/${copy}/index.js`]: 'console.log("old")',
    [`node_modules/${needed}/index.js`]: 'module.exports = 1',
  });
  if (copy !== 'lib') symlinkSync(copy, path('node_modules/lib'));
  const checks = { test: `node -e "require('lib')" | grep "new 1"` };
  expect((await review({ checks, ownCheckout: true })).checks).toContainEqual(
    expect.objectContaining({ name: 'test', status: 'passed' }),
  );
});

it.each([
  ['npm', { 'package.json': { workspaces: ['./libs/*/', '!libs/sample'] } }],
  ['Yarn', { 'package.json': { workspaces: { packages: ['libs/app', 'libs/b*'] } } }],
  ['pnpm', { 'package.json': {}, 'pnpm-workspace.yaml': "packages:\r\n  - libs/** # all\r\n  - '!**/sample'\r\n" }],
])("runs the install scripts of %s's workspace on the change, dependencies first", async (_, files) => {
  const { review, write } = checkout({
    ...files,
    '.gitignore': 'node_modules',
    'libs/app/package.json': { dependencies: { base: '*' }, scripts: { prepare: 'cp ../b*/made made' } },
    "libs/b's/package.json": { name: 'base', scripts: { postinstall: 'cp source made' } },
    "libs/b's/source": 'old',
    'libs/sample/package.json': { scripts: { postinstall: 'touch made' } },
  });
  write({ "libs/b's/source": 'new', 'node_modules/borrowed': '' });
  const checks = { test: '[ ! -f libs/sample/made ] && grep new libs/app/made' };
  expect((await review({ checks, ownCheckout: true })).checks).toContainEqual(
    expect.objectContaining({ name: 'test', status: 'passed' }),
  );
});

it("follows the change's rules for line endings after a setup", async () => {
  const { review, write } = checkout({ 'a/file': 'text\n' });
  write({ '.gitattributes': 'file eol=crlf' });
  expect((await review({ checks: { setup: 'true', test: 'cat -v a/file | grep M' } })).issues).toEqual([]);
});

it("passes a change that mends the base's build, and shows both failures if it does not", async () => {
  const { review, write } = checkout({ source: 'echo broken-before; false' });
  const checks = { setup: 'cat source | sh', test: 'true' };
  write({ source: 'echo broken-still; false' });
  expect((await review({ checks })).issues).toMatchObject([
    { rule: 'setup/crashed', message: expect.stringMatching(/broken-still.*broken-before/s) },
  ]);
  write({ source: 'true' });
  expect((await review({ checks })).issues).toEqual([]);
});
