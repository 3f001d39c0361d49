import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AT_ONCE, roomWith, sqliteStore, storeAt, texts } from '../databases.ts';

test.each([
  ['header', 0],
  ['pages', 4096],
])('a store with damaged %s gives STORAGE_ERROR and is left as it is', async (_part, from) => {
  const store = sqliteStore();
  await (await roomWith(store, 'a')).api.close();
  const damaged = readFileSync(store.file).fill('x', from);
  writeFileSync(store.file, damaged);
  const server = await store.server();
  await expect(server.use('create_room', { roomName: 's' })).rejects.toThrow(/^STORAGE_ERROR: .*agent-comms\.db/);
  await expect(server.use('list_rooms')).rejects.toThrow(/^STORAGE_ERROR/);
  await server.close();
  expect(readFileSync(store.file).equals(damaged)).toBe(true);
});

// A limit on file size makes the system refuse writes as a full disk does, and can be lifted again.
test.runIf(process.platform === 'linux')('a full disk gives STORAGE_ERROR, and loses and repeats nothing', async () => {
  const store = sqliteStore();
  const { api, say } = await roomWith(store, 'a', 'b');
  const server = await store.server('--agent', 'b');
  const send = (message) => server.use('send_message', { roomName: 'r', message });
  const limitFiles = (size) => execFileSync('prlimit', ['--pid', `${server.process.pid}`, `--fsize=${size}:`]);
  await send('kept');
  await say('a', 'delivered while full');
  limitFiles(1);
  await expect(send('refused')).rejects.toThrow(/^STORAGE_ERROR.*disk space/);
  expect(texts(await server.use('wait_for_messages'))).toEqual(['delivered while full']);
  await expect(server.use('wait_for_messages', AT_ONCE)).rejects.toThrow(/^STORAGE_ERROR/);
  limitFiles('unlimited');
  expect(texts(await server.use('wait_for_messages', AT_ONCE))).toEqual([]);
  await send('later');
  expect(texts(await api.getMessages({ roomName: 'r' }))).toEqual(['later', 'delivered while full', 'kept']);
});

test('a new data folder and its files are private to the user', async () => {
  const folder = join(sqliteStore().folder, 'new');
  await roomWith(storeAt(folder), 'a');
  const modes = ['.', ...readdirSync(folder)].map((name) => statSync(join(folder, name)).mode & 0o77);
  expect(modes).toEqual([0, 0, 0, 0, 0]);
});
