import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeFiles } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { commitAll, git, serve } from './shipped.ts';

async function repository(flags: string[] = []) {
  const folder = tempFolder({ 'a.txt': 'one\n' });
  commitAll(folder);
  const server = await serve(folder, flags);
  const write = (files) => writeFiles(folder, files);
  const commit = async (message: string, files) => {
    write(files);
    await server.run('git_add', { paths: ['.'] });
    await server.run('git_commit', { message });
  };
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  return { ...server, folder, write, commit, read, git: (...args: string[]) => git(folder, ...args) };
}

test('a change is seen, staged, committed and found in history', async () => {
  const { run, write, git } = await repository();
  write({ 'a.txt': 'one\ntwo\n', '-日本語.txt': 'new\n' });
  expect(await run('git_status')).toMatch(/## main\n M a.txt\n\?\? -日本語.txt/);
  expect(await run('git_diff', { context: 0 })).toContain('@@ -1,0 +2 @@');
  expect(await run('git_ls_files', { untracked: true })).toContain('-日本語.txt');
  await run('git_add', { paths: ['a.txt', '-日本語.txt'] });
  await run('git_unstage', { paths: ['a.txt'] });
  expect(await run('git_diff', { staged: true, name_only: true })).not.toContain('a.txt');

  const message = '-Say "two"\n\n$(true) stays text';
  await run('git_commit', { message, all: true });
  expect(git('log', '-1', '--format=%B')).toBe(message);
  expect(await run('git_log', { oneline: true, search: 'two', paths: ['a.txt'] })).toMatch(/\n\w+ -Say "two"$/);
  expect(await run('git_show', { stat: true })).toContain('2 files changed');
  expect(await run('git_show', { revision: 'HEAD~1:./a.txt' })).toMatch(/\none$/);
  expect(await run('git_blame', { path: 'a.txt', lines: '2,2' })).toMatch(/2\) two$/);
  expect(await run('git_grep', { pattern: 'TW(o|x)', ignore_case: true })).toContain('a.txt:2:two');
  expect(await run('git_rev_parse', { revision: 'HEAD' })).toContain(git('rev-parse', 'HEAD'));
  await run('git_reset', { revision: 'HEAD~1', soft: true });
  expect(await run('git_reflog')).toContain('reset: moving to HEAD~1');
  expect(git('status', '--short')).toContain('M  a.txt');
});

test('branches and tags', async () => {
  const { run, call, commit, git } = await repository(['--enable', 'git_branch_force_delete']);
  await run('git_switch', { branch: 'topic', create: true, start_point: 'main' });
  await commit('Second', { 'b.txt': 'b\n' });
  await run('git_switch', { branch: 'main' });
  expect(await run('git_merge_base', { commits: ['main', 'topic'] })).toContain(git('rev-parse', 'main'));
  await run('git_branch_create', { branch: 'copy', start_point: 'topic' });
  await run('git_branch_rename', { branch: 'copy', new_name: 'spare' });
  expect(await run('git_branch', { merged: 'main' })).not.toContain('spare');
  expect((await call('git_branch_delete', { branches: ['spare'] })).text).toContain('not fully merged');
  await run('git_branch_force_delete', { branches: ['spare'] });
  await run('git_merge', { branch: 'topic', no_ff: true });
  await run('git_branch_delete', { branches: ['topic'] });
  await run('git_tag_create', { name: 'v1', message: 'The first' });
  expect(await run('git_tag')).toMatch(/v1 +The first/);
  // To the listing tools a name is a pattern, and creates nothing.
  await run('git_branch', { pattern: 'other' });
  await run('git_tag', { pattern: 'v2' });
  expect(git('for-each-ref', '--format=%(refname:short)')).toBe('main\nv1');
});

test.each([
  ['merge', 'git_merge', { branch: 'topic' }],
  ['rebase', 'git_rebase', { upstream: 'topic' }],
  ['cherry-pick', 'git_cherry_pick', { commits: ['topic'] }],
  ['revert', 'git_revert', { commits: ['topic'] }],
])('a %s in conflict is aborted or continued, with no editor', async (operation, tool, args) => {
  const { run, call, commit, write, read, git } = await repository();
  git('switch', '--create', 'topic');
  await commit('Theirs', { 'a.txt': 'theirs\n' });
  git('switch', 'main');
  await commit('Ours', { 'a.txt': 'ours\n' });

  expect((await call(tool, args)).text).toContain('CONFLICT');
  await run('git_abort', { operation });
  expect(read('a.txt')).toBe('ours\n');

  await call(tool, args);
  write({ 'a.txt': 'both\n' });
  await run('git_add', { paths: ['a.txt'] });
  await run(`${tool}_continue`);
  expect(git('show', 'main:a.txt')).toBe('both');
});

test('files are stashed, patched, moved and discarded', async () => {
  const { run, call, write, read, folder, git } = await repository(['--enable', 'git_stash_drop']);
  write({ 'a.txt': 'changed\n' });
  const patch = `${git('diff')}\n`;
  await run('git_stash_push', { message: 'For later' });
  expect(await run('git_stash_list')).toContain('For later');
  expect(await run('git_stash_show')).toContain('+changed');
  await run('git_stash_pop');
  await run('git_restore', { paths: ['a.txt'] });
  expect(read('a.txt')).toBe('one\n');

  await run('git_apply', { patch });
  expect((await call('git_rm', { paths: ['a.txt'] })).text).toContain('local modifications');
  await run('git_stash_push');
  await run('git_stash_drop', { stash: 'stash@{0}' });
  await run('git_mv', { source: 'a.txt', destination: 'b.txt' });
  await run('git_reset_hard', { revision: 'HEAD' });
  write({ 'junk/c.txt': '' });
  await run('git_clean', { paths: ['.'] });
  await run('git_rm', { paths: ['a.txt'] });
  expect(['a.txt', 'b.txt', 'junk'].filter((name) => existsSync(join(folder, name)))).toEqual([]);
});

test('commits travel to and from a remote', async () => {
  const { run, call, read, git } = await repository();
  const url = 'https://example.invalid/project.git';
  const remote = tempFolder();
  git('init', '--bare', '--initial-branch=main', remote);
  git('config', '--global', `url.${remote}.insteadOf`, url);
  await run('git_remote_add', { name: 'origin', url });
  expect(await run('git_remote')).toContain('origin');
  await run('git_push', { remote: 'origin', branch: 'main', set_upstream: true });

  await run('git_clone', { url, directory: 'clone' });
  const inClone = { working_directory: 'clone' };
  await run('git_commit', { ...inClone, message: 'From the clone', allow_empty: true });
  await run('git_push', { ...inClone, remote: 'origin' });
  await run('git_fetch', { prune: true });
  await run('git_pull', { ff_only: true });
  expect(git('log', '-1', '--format=%s')).toBe('From the clone');

  await run('git_commit', { message: 'Reworded', amend: true, allow_empty: true });
  expect((await call('git_push', { remote: 'origin' })).text).toContain('rejected');
  await run('git_push_force', { remote: 'origin', branch: 'main' });
  expect(git('-C', remote, 'log', '-1', '--format=%s')).toBe('Reworded');

  await run('git_init', { directory: 'fresh', initial_branch: 'trunk' });
  expect(read('fresh/.git/HEAD')).toContain('trunk');
});
