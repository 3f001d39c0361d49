import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { expect, it, onTestFinished } from 'vitest';
import { runGit } from '../../src/git/run-git.ts';
import { stageAll } from '../../src/git/stage-all.ts';
import { checkout } from '../review/checkouts.ts';

it('runs no hook, and no filter that attributes name', async () => {
  const { worktree, write, path, git } = checkout({ a: '1' });
  const mark = join(tempFolder(), 'ran');
  writeFileSync(process.env.GIT_CONFIG_GLOBAL, `[filter "mark"]\nclean = touch ${mark}\n`);
  onTestFinished(() => rmSync(process.env.GIT_CONFIG_GLOBAL));
  write({ '.gitattributes': '* filter=mark', a: '2', '.git/hooks/reference-transaction': `#!/bin/sh\ntouch ${mark}` });
  chmodSync(path('.git/hooks/reference-transaction'), 0o755);
  await stageAll(worktree);
  await runGit(worktree, ['update-ref', 'refs/heads/other', 'HEAD']);
  expect(existsSync(mark)).toBe(false);
  git('branch', 'plain');
  expect(existsSync(mark)).toBe(true);
});

it("does not obey a nested repository's configuration", async () => {
  const { worktree, write, git, commit } = checkout({ 'nested/a': '1' });
  const mark = join(tempFolder(), 'ran');
  git('rm', '-r', '--quiet', '--cached', 'nested');
  for (const args of [
    ['init', '--quiet'],
    ['add', 'a'],
    ['commit', '--quiet', '-m', 'Inner'],
  ])
    git('-C', 'nested', ...args);
  git('update-index', '--add', 'nested');
  commit();
  git('-C', 'nested', 'config', 'filter.mark.clean', `touch ${mark}`);
  write({ 'nested/.gitattributes': '* filter=mark', 'nested/a': '2' });
  await stageAll(worktree);
  await expect(runGit(worktree, ['status'])).rejects.toThrow('unsafe');
  expect(existsSync(mark)).toBe(false);
  git('status');
  expect(existsSync(mark)).toBe(true);
});

it('stages edits, deletions and swaps of file and folder, but nothing ignored or installed', async () => {
  const { worktree, write, path } = checkout({ gone: '', file: '', 'folder/a': '', '.gitignore': '*.log' });
  for (const name of ['gone', 'file', 'folder']) rmSync(path(name), { recursive: true });
  write({ 'file/日本.txt': '', folder: '', 'a.log': '', 'node_modules/a': '' });
  const names = await runGit(worktree, ['ls-tree', '-r', '-z', '--name-only', await stageAll(worktree)]);
  expect(names).toBe('.gitignore\0file/日本.txt\0folder\0');
});

it('sends the token to its own URL only, and keeps it out of errors and files', async () => {
  const seen = {};
  const server = createServer((request, response) => {
    seen[request.url.split('/')[1]] = request.headers.authorization;
    response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const { worktree, path } = checkout({});
  const auth = { url: `${origin}/ours.git`, token: 'private-text' };
  for (const name of ['ours.git', 'theirs.git']) {
    const error = await runGit(worktree, ['fetch', `${origin}/${name}`], { auth }).catch((failure) => failure);
    expect(error).toMatchObject({
      code: 'GIT_FAILED',
      exitCode: 128,
      message: expect.not.stringContaining(auth.token),
    });
  }
  expect(seen).toEqual({ 'ours.git': `Basic ${btoa('x-access-token:private-text')}`, 'theirs.git': undefined });
  expect(readFileSync(path('.git/config'), 'utf8')).not.toMatch(/private-text|Basic/);
});
