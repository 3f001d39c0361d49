import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, roomWith, sqliteStore } from '../databases.ts';

test('a person lists the rooms and sends', async () => {
  const store = sqliteStore();
  expect((await store.cli('rooms')).stdout).toBe('There are no rooms yet.\n');
  const { heard } = await roomWith(store, 'a');
  expect((await store.cli('send', 'r', 'hello', '@a', '--agent', 'me')).stdout).toMatch(/^Sent message \d+ as me\.\n$/);
  const { args, env } = store.launch(['send', '@a', '-']);
  spawnSync(process.execPath, args, { env, input: 'from\na pipe\n' });
  expect(await heard('a')).toEqual(['hello @a', 'from\na pipe']);
  expect((await store.cli('rooms')).stdout).toBe('ROOM   ONLINE  MESSAGES\nr         1/2         1\n');
  expect((await store.cli('send', 'r', '@a @typo')).stderr).toBe('Mentioned, but not in this room: typo.\n');
  expect(await store.cli('send', 'rr', 'x')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^ROOM_NOT_FOUND/),
  });
});

test('watch follows a room until it is stopped, and obeys no control characters', async () => {
  const store = sqliteStore();
  const { say } = await roomWith(store, 'a');
  await say('a', 'earlier');
  const { args, env } = store.launch(['watch', 'r']);
  const watcher = spawn(process.execPath, args, { env });
  onTestFinished(() => void watcher.kill());
  let shown = '';
  watcher.stdout.on('data', (text) => {
    shown += text;
  });
  await eventually(() => shown).toMatch(/^[\d-]{10} [\d:]{8} \[2\] #r a: earlier\n$/);
  await say('a', '\x1b[2Jtwo\nlines');
  await eventually(() => shown).toContain('#r a: \\u001b[2Jtwo\n    lines\n');
  watcher.kill('SIGINT');
  expect(await once(watcher, 'exit')).toEqual([0, null]);
});

test('export writes a private file, never over another, and import reads it', async () => {
  const store = sqliteStore();
  await (await roomWith(store, 'a')).say('a', 'kept');
  const file = join(tempFolder(), 'backup.jsonl');
  expect((await store.cli('export', file)).status).toBe(0);
  expect(statSync(file).mode & 0o77).toBe(0);
  expect((await store.cli('export', file)).stderr).toContain('Name a new file');
  expect((await store.cli('export')).stdout).toContain('"body":"kept"');
  expect((await sqliteStore().cli('import', file)).stdout).toBe('Imported 1 room and 1 message.\n');
});

test.runIf(process.platform === 'linux')('an export to standard output fails when the disk is full', () => {
  const { args, env } = sqliteStore().launch(['export']);
  const stdio = ['ignore', openSync('/dev/full', 'w'), 'pipe'];
  expect(spawnSync(process.execPath, args, { env, stdio, encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('STORAGE_ERROR: The export could not be written'),
  });
});
