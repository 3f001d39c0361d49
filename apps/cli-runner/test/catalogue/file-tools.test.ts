import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nestedWorkspace, SECRET, serve } from './shipped.ts';

test('files are printed, listed and searched', async () => {
  const { workspace } = nestedWorkspace({ '-n': 'a+b\n', 'src/b.ts': 'Two\n', 'node_modules/c.ts': 'two\n' });
  const { run, call } = await serve(workspace);
  expect(await run('cat', { paths: ['a.txt', '-n'], number: true })).toMatch(/3\tthree\n +4\ta\+b/);
  expect(await run('ls')).toContain('src/');
  expect(await run('grep', { pattern: 'tw(o|x)', ignore_case: true, include: ['*.ts'] })).toMatch(
    /^.*\n.\/src\/b.ts:1:Two$/,
  );
  expect(await run('grep', { pattern: 'two', exclude_dir: [], files_with_matches: true })).toContain('node_modules');
  expect(await run('grep', { pattern: 'a+b', syntax: 'fixed-strings' })).toContain('-n:1:a+b');
  expect((await call('grep', { pattern: '--help' })).text).toContain('exit 1');
  expect(await run('echo', { text: '$HOME * \\n' })).toContain('$HOME * \\n');
  await run('sleep', { seconds: 0.01 });
});

test('sed prints, and rewrites only once that is enabled', async () => {
  const { workspace } = nestedWorkspace();
  const read = (name) => readFileSync(join(workspace, name), 'utf8');
  const plain = await serve(workspace);
  expect(await plain.run('sed', { script: '2,$p', quiet: true, paths: ['a.txt'] })).toMatch(/^.*\ntwo\nthree$/);
  expect(await plain.run('sed', { script: '/^t/d; s|(o)[^/]|\\1/|', extended: true, paths: ['a.txt'] })).toMatch(
    /^.*\no\/e$/,
  );
  const rewrite = { script: 's/one/1/', paths: ['a.txt'] };
  expect((await plain.call('sed_in_place', rewrite)).text).toContain('UNKNOWN_TOOL');
  expect(read('a.txt')).toContain('one');

  await (await serve(workspace, ['--enable', 'sed_in_place'])).run('sed_in_place', rewrite);
  expect([read('a.txt'), read('a.txt.bak')]).toEqual(['1\ntwo\nthree\n', 'one\ntwo\nthree\n']);
});

test('nothing outside the workspace is read, by path or through a link', async () => {
  const { parent, workspace } = nestedWorkspace();
  const { call, run } = await serve(workspace);
  const tools = { cat: {}, ls: {}, grep: { pattern: '.' }, sed: { script: 'p' } };
  for (const path of ['../secret.txt', join(parent, 'secret.txt'), 'link.txt', 'up/']) {
    for (const [tool, args] of Object.entries(tools)) {
      expect((await call(tool, { ...args, paths: [path] })).text).toContain('outside the allowed workspace');
    }
  }
  expect(await run('grep', { pattern: '.' })).not.toContain(SECRET);
  expect(await run('ls', { recursive: true })).not.toContain('secret.txt');
  expect((await call('sed', { script: 'r ../secret.txt', paths: ['a.txt'] })).text).toContain('"script" must be');
});

test('the shell runs a command line once it is enabled', async () => {
  const { run } = await serve(nestedWorkspace().workspace, ['--enable', 'shell']);
  expect(await run('shell', { command: 'sort a.txt | tail -n 1' })).toMatch(/\ntwo$/);
});
