import { spawnSync } from 'node:child_process';
import { invocationOf } from '@troika-mcp/core/mtdf';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nestedWorkspace, shippedLeaves } from './shipped.ts';

const { parent, workspace } = nestedWorkspace();

function argvOf(tool: string, args: Record<string, unknown>) {
  const leaf = shippedLeaves.find(({ name }) => name === tool);
  if (!leaf) throw new Error(`No tool is named ${tool}`);
  return invocationOf(leaf, args, workspace, () => 'unused').argv;
}

const REFUSED = /must be|outside the allowed workspace/;

test.each([
  [
    'npm_install',
    'packages',
    ['zod', '@types/node@^20.1', 'a@>=1 <2', 'tar'],
    ['..', 'a@..', 'a@file:..', 'up/x', 'up'],
  ],
  ['pnpm_add', 'packages', ['react@next'], ['link:..', 'a@x.tgz', `file://${parent}`, 'up']],
  ['python3_pip_install', 'packages', ['django>=5,<6', 'a[b]==1.*'], ['..', 'up', `a @ file://${parent}`]],
  ['python3_pip_install', 'requirements', ['a.txt'], ['link.txt', `file://${parent}/secret.txt`]],
  ['python3_pytest', 'paths', ['t.py::test_a[1]'], ['@../secret.txt', '../t.py::test_a']],
  ['make', 'targets', ['all', 'out/a.o'], ['X:=$(shell true)', '../a.o', 'a;true']],
  ['make', 'variables', ['DEBUG=1', 'V='], ['X=$(shell true)', 'X!=true', 'CC=sh -c', 'OUT=../x']],
  ['go_test', 'packages', ['./...', 'example.com/a'], ['../...', 'up/...', 'example.com/a@latest']],
  ['cargo_add', 'crates', ['serde', 'tokio@1.40'], ['../x']],
])('%s takes only %s that stay in bounds', (tool, name, good, bad) => {
  expect(argvOf(tool, { [name]: good })).toEqual(expect.arrayContaining(good));
  for (const value of bad) expect(() => argvOf(tool, { [name]: [value] }), value).toThrow(REFUSED);
});

test('a value that starts with "@" is not read as a file', () => {
  expect(argvOf('python3_pytest', { keyword: '@link.txt' })).toContain('-k@link.txt');
  expect(argvOf('gh_workflow_run', { workflow: 'ci', inputs: ['a=@link.txt'] })).toContain('--raw-field');
  expect(argvOf('gh_api', { path: 'user', query: ['a=@link.txt'] })).toContain('--raw-field');
});

test('gh is not sent to another host, nor pip to a parent folder', () => {
  expect(() => argvOf('gh_api', { path: 'https://example.invalid/' })).toThrow(REFUSED);
  expect(() => argvOf('gh_pr_list', { repo: 'example.invalid/a/b' })).toThrow(REFUSED);
  expect(() => argvOf('python3_pip_install', { editable: '..[dev]' })).toThrow(REFUSED);
});

function sedTakes(script: string) {
  try {
    return argvOf('sed', { script, paths: ['a.txt'] }).includes(script);
  } catch {
    return false;
  }
}

test.each(['10,20p', '1p;$p', '/a\\/b/,+2p', '/^#/!d', '5q', '$=', 's/[[:space:]]*$//', 's#/[^/]*$##g', 's/w/e;r/2'])(
  'sed takes %s',
  (script) => expect(sedTakes(script)).toBe(true),
);

test.each([
  ...['w out', 'W out', 'r in', 'R in', 'e true', '1p;w out', 'p\nw out', 's/a/b/w out', 's/a/b/ge', '1{w out\n}'],
  // A delimiter that sed takes as text would turn what follows into a command.
  ...['s/[/]/g;s/w out/x/', '/[/s/]/w out/', '/a\\/,/w out/p', 's/[]/]/g;s/w out/x/'],
])('sed refuses %j', (script) => expect(sedTakes(script)).toBe(false));

// Only GNU sed has --sandbox, which reports the commands that read, write or run.
test.runIf(process.platform === 'linux')('no script that is taken has such a command, as GNU sed reads it', () => {
  const piece = fc.constantFrom('', '', 'a', '[', ']', '[^', '[a]', '\\', '/', '|', ';', 'w x', 'e', 'g;s', '[:a:]');
  const text = fc.array(piece, { maxLength: 2 }).map((pieces) => pieces.join(''));
  const command = fc
    .tuple(fc.constantFrom('s/A/B/', 's|A|B|g', '/A/,/B/p', '/A/s/B/e/'), text, text)
    .map(([form, a, b]) => form.replace('A', () => a).replace('B', () => b));
  const script = fc.array(command, { minLength: 1, maxLength: 2 }).map((commands) => commands.join(';'));
  const isCaught = (each: string) =>
    spawnSync('sed', ['--sandbox', '-e', each], { encoding: 'utf8' }).stderr.includes('sandbox');
  expect(isCaught('/[/s/]/w out/')).toBe(true);
  fc.assert(
    fc.property(script.filter(sedTakes), (each) => !isCaught(each)),
    { seed: 6, numRuns: 300 },
  );
});
