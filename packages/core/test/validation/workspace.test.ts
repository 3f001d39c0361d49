import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { physicalPath, resolveInWorkspace } from '../../src/validation/index.ts';

const parent = tempFolder({ 'app/src/a': '', 'app/..dots': '', 'app-secrets/key': '', 'outside/deep/file': '' });
const workspace = join(parent, 'app');
symlinkSync(join(parent, 'outside/deep'), join(workspace, 'out'));
symlinkSync('../outside/not-yet', join(workspace, 'dangling'));
symlinkSync('src', join(workspace, 'in'));
symlinkSync('loop', join(workspace, 'loop'));

const check = (path) => resolveInWorkspace(workspace, workspace, path, 'file');

test.each([
  '..',
  '/etc',
  '../app-secrets/key',
  `${workspace}-secrets`,
  'out/new/file',
  'out/../deep',
  'dangling',
  'missing/../../x',
  'missing/../out',
])('%s is outside', (path) => expect(() => check(path)).toThrow(/in "file" is outside the allowed workspace/));

test.each([
  ['.', ''],
  ['..dots', '..dots'],
  ['in/new/file', 'src/new/file'],
  ['../app/src/a', 'src/a'],
  ['out/../../app/src', 'src'],
])('%s is inside', (path, real) => expect(check(path)).toBe(join(workspace, real)));

test.runIf(process.platform === 'linux')('a link in /proc is never inside, since a command has its own', () => {
  const here = realpathSync('.');
  for (const path of ['/proc/self/cwd/x', `/proc/${process.pid}/cwd/x`, `/proc/self/cwd/../../..${here}`]) {
    expect(() => resolveInWorkspace(here, here, path, 'file')).toThrow(/outside the allowed workspace/);
  }
});

test('a loop of links and an endless path are refused', () => {
  expect(() => check('loop/x')).toThrow(/loop of links/);
  expect(() => check('a/'.repeat(5000))).toThrow(/longer than/);
});

test('a path that exists leads where the system says', () => {
  const parts = fc.array(fc.constantFrom('..', '.', 'out', 'in', 'src', 'app', 'deep', 'outside'), {
    minLength: 1,
    maxLength: 5,
  });
  const property = fc.property(parts, (steps) => {
    const path = steps.join('/');
    fc.pre(existsSync(`${workspace}/${path}`));
    expect(physicalPath(workspace, path)).toBe(realpathSync.native(`${workspace}/${path}`));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
