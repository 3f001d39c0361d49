import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { identity } from '../../src/github/bare-repository.ts';
import { tempFolder, writeFiles } from '../../src/index.ts';
import { at, setUp } from './setup.ts';

function gitWith(token, cwd) {
  const header = `http.extraHeader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`;
  const env = { ...process.env, ...identity('agent'), GIT_TERMINAL_PROMPT: '0' };
  return (...args) => promisify(execFile)('git', ['-c', header, ...args], { cwd, env });
}

async function commit(git, folder, files) {
  writeFiles(folder, files);
  await git('add', '.');
  await git('commit', '-m', 'Work');
}

test('clones, pushes and fetches pull requests over HTTP', async () => {
  const { github, api } = await setUp();
  const folder = tempFolder();
  const git = gitWith(github.token, folder);
  await git('clone', (await api.repos.get(at)).data.clone_url, '.');
  // Past a megabyte, git sends the pack in chunks.
  await commit(git, folder, { 'large.bin': randomBytes(2 ** 21), 'a.txt': 'a' });
  await git('push', 'origin', 'HEAD:refs/heads/機能/追加');
  expect(github.file('機能/追加', 'a.txt')).toBe('a');
  github.as('agent').openPull({ head: '機能/追加' });
  const sha = github.as('developer').commit({ 'a.txt': 'b' }, { branch: '機能/追加' });
  await git('fetch', 'origin', 'refs/pull/1/head');
  expect((await git('rev-parse', 'FETCH_HEAD')).stdout.trim()).toBe(sha);
  await expect(git('push', 'origin', 'HEAD:refs/pull/1/head', '--force')).rejects.toThrow('hidden ref');
});

test('refuses a wrong token, a reader, and a workflow from the installation token', async () => {
  const { github } = await setUp({ files: { '.github/workflows/old.yml': 'on: push' } });
  const folder = github.checkout();
  const push = (token) => gitWith(token, folder)('push', 'origin', 'HEAD:refs/heads/work');
  await commit(gitWith('', folder), folder, { 'a.txt': 'a' });
  await expect(push('wrong')).rejects.toThrow('could not read Username');
  await expect(push(github.tokenOf('reader'))).rejects.toThrow('403');
  await push(github.installationToken);
  await commit(gitWith('', folder), folder, { '.github/workflows/ci.yml': 'on: push' });
  await expect(push(github.installationToken)).rejects.toThrow('`workflows` permission');
  github.fail('git.push', { after: true });
  await expect(push(github.token)).rejects.toThrow('502');
  expect(github.file('work', '.github/workflows/ci.yml')).toBe('on: push');
});
