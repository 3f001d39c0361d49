import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { commitAll, nestedWorkspace, SECRET, serve } from './shipped.ts';

const REFUSED = /outside the allowed workspace|must be|cannot start with/;

test('outside a repository, git diff does not compare files outside the workspace', async () => {
  const { workspace } = nestedWorkspace();
  const { call } = await serve(workspace);
  for (const args of [
    { paths: ['a.txt', '../secret.txt'] },
    { revision: '../secret.txt', paths: ['a.txt'] },
    { revision: 'up/secret.txt', paths: ['a.txt'] },
  ]) {
    expect((await call('git_diff', args)).text).toContain('outside the allowed workspace');
  }
});

test("in a subfolder of a repository, the rest of the repository's content stays unread", async () => {
  const { parent, workspace } = nestedWorkspace();
  commitAll(parent);
  writeFiles(parent, { 'secret.txt': `${SECRET}, changed\n`, 'workspace/a.txt': 'changed\n' });
  const { call, run } = await serve(workspace);
  for (const [tool, args] of [
    ['git_diff', {}],
    ['git_show', {}],
    ['git_log', { patch: true }],
    ['git_grep', { pattern: '.', revision: 'HEAD' }],
  ] as const) {
    const text = await run(tool, args);
    expect(text).toContain('a.txt');
    expect(text).not.toContain(SECRET);
  }
  for (const [tool, args] of [
    ['git_show', { revision: 'HEAD:secret.txt' }],
    ['git_show', { revision: ':secret.txt' }],
    ['git_show', { revision: 'HEAD:./../secret.txt' }],
    ['git_diff', { revision: 'HEAD:secret.txt', paths: ['a.txt'] }],
    ['git_grep', { pattern: '.', paths: [':/'] }],
    ['git_grep', { pattern: '.', revision: 'HEAD:secret.txt' }],
    ['git_restore', { paths: [':(top)secret.txt'] }],
    ['git_blame', { path: '../secret.txt' }],
  ] as const) {
    expect((await call(tool, args)).text, JSON.stringify(args)).toMatch(REFUSED);
  }
});

test('no argument makes a folder outside the workspace a remote', async () => {
  const { parent, workspace } = nestedWorkspace();
  commitAll(parent);
  const { call } = await serve(workspace);
  for (const place of ['..', parent, `file://${parent}`, 'up']) {
    for (const [tool, args] of [
      ['git_clone', { url: place }],
      ['git_remote_add', { name: 'other', url: place }],
      ['git_fetch', { remote: place }],
      ['git_pull', { remote: place }],
      ['git_push', { remote: place }],
      ['git_push_force', { remote: place, branch: 'main' }],
    ] as const) {
      expect((await call(tool, args)).text, `${tool} ${place}`).toMatch(REFUSED);
    }
  }
});

test('the everyday tools cannot force, delete or write through a value', async () => {
  const { workspace } = nestedWorkspace();
  commitAll(workspace);
  const { call } = await serve(workspace);
  for (const [tool, args] of [
    ['git_push', { remote: 'origin', branch: '+main' }],
    ['git_push', { remote: 'origin', branch: ':main' }],
    ['git_fetch', { branch: '+main:topic' }],
    ['git_log', { revision: '--output=written' }],
    ['git_show', { revision: '--output=written' }],
    ['git_switch', { branch: '--discard-changes' }],
  ] as const) {
    expect((await call(tool, args)).text, JSON.stringify(args)).toMatch(REFUSED);
  }
  await call('git_diff', { revision: '--output=written' });
  await call('git_log', { search: '--output=written' });
  await call('git_diff', { paths: ['--output=written'] });
  expect(existsSync(join(workspace, 'written'))).toBe(false);
});

test('a patch does not reach outside the workspace', async () => {
  const { parent, workspace } = nestedWorkspace();
  commitAll(parent);
  const { call } = await serve(workspace);
  for (const path of ['secret.txt', '../secret.txt', 'up/secret.txt']) {
    const patch = `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-${SECRET}\n+changed\n`;
    await call('git_apply', { patch });
    await call('git_apply', { patch: `diff --git a/${path} b/${path}\n${patch}` });
  }
  expect(readFileSync(join(parent, 'secret.txt'), 'utf8')).toBe(`${SECRET}\n`);
});
