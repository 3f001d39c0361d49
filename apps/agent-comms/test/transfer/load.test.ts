import { join } from 'node:path';
import { tempFolder, writeFiles } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import type { Handover } from '../../src/library/message-types.ts';
import { exportFile } from '../../src/transfer/export-file.ts';
import { load } from '../../src/transfer/load.ts';
import { importFolder } from '../../src/transfer/old-folder.ts';
import { AT_ONCE, onBothDatabases, roomWith, sqliteStore, texts } from '../databases.ts';
import { oldFolderOf, stepsWith } from '../steps.ts';

/** More text than one step takes. */
const COUNT = 60;
const largeFolder = () => oldFolderOf(COUNT, `needle ${'x'.repeat(9990)}`);

async function exportOf(api) {
  const pieces = [];
  await api.exportTo((text) => pieces.push(text));
  return pieces.join('');
}

/** Its direct messages come first, so that they are in the first step. */
async function largeExport() {
  const { api, say, heard } = await roomWith(sqliteStore(), 'a', 'b');
  await say('a', 'imported and read', { to: 'b' });
  await heard('b');
  await say('a', 'imported', { to: 'b', clientMessageId: 'k' });
  await api.deleteRoom('r');
  await api.importFrom(largeFolder());
  return join(tempFolder({ export: await exportOf(api) }), 'export');
}

onBothDatabases((newStore) => {
  test('others go on writing during an import, and see none of it before its end', async () => {
    const file = await largeExport();
    const store = await newStore();
    const api = store.api();
    await api.createRoom('s');
    await api.enterRoom('b', 's');
    const tell = (message) => api.sendMessage({ agentName: 'c', to: 'b', message });
    const wait = async (more) => texts(await api.waitForMessages({ agentName: 'b', ...AT_ONCE, ...more }));
    const step = stepsWith(store, async () => {
      await tell('read meanwhile');
      expect(await wait()).toEqual(['read meanwhile']);
      await tell('sent meanwhile');
      expect(await api.getAllRoomNames('b')).toEqual(['s']);
      expect(texts(await api.searchMessages({ agentName: 'b', query: 'needle' }))).toEqual([]);
      await expect(api.enterRoom('b', 'r')).rejects.toMatchObject({ next: expect.stringContaining('import') });
      expect(await exportOf(api)).not.toMatch(/needle|imported|"r"/);
      expect(texts(await api.getMessages({ agentName: 'b' }))).toEqual(['sent meanwhile', 'read meanwhile']);
      expect(texts(await api.searchMessages({ agentName: 'a', query: 'imported' }))).toEqual([]);
    });
    await load(step, await exportFile(file));
    expect(await api.listRooms('b')).toMatchObject({ rooms: [{ unreadCount: COUNT }, {}], unreadDirect: 2 });
    expect(await wait({ roomName: 's' })).toEqual(['imported', 'sent meanwhile']);
    expect(await wait()).toHaveLength(COUNT);
  });

  test('a wait whose reply crosses the end of an import passes over no imported message', async () => {
    const store = await newStore();
    const { api, say, heard } = await roomWith(store, 'b', 'c');
    await api.deleteRoom('r');
    await say('c', 'before', { to: 'b' });
    let taken: Handover;
    const step = stepsWith(store, async () => {
      await say('c', 'meanwhile', { to: 'b' });
      taken = await api.takeMessages({ agentName: 'b' });
    });
    await load(step, await exportFile(await largeExport()));
    await taken.acknowledge();
    expect(texts(taken.result)).toEqual(['before', 'meanwhile']);
    expect(await heard('b', { mentionsOnly: true })).toEqual(['imported']);
    expect(await api.getUnread('b')).toMatchObject({ direct: 0 });
  });

  test('an import that was interrupted gives way to the next, and cannot go on after it', async () => {
    const [store, folder] = [await newStore(), largeFolder()];
    const api = store.api();
    const step = stepsWith(store, () => api.importFrom(folder));
    await expect(importFolder(step, folder)).rejects.toThrow('Another import');
    expect((await api.getMessages({ roomName: 'r', limit: 1000 })).count).toBe(COUNT);
    expect(await api.getRoomData('r')).toMatchObject({ messageCount: COUNT, userCount: 1 });
  });

  test.each([
    ['another import', (api) => api.importFrom(oldFolderOf(1, 'other')), ['own']],
    ['clearing the store', (api) => api.clearAllRooms(), []],
  ])('the direct messages of an import that is ended by %s never show', async (_how, end, left) => {
    const store = await newStore();
    const api = store.api();
    await api.createRoom('s');
    await api.enterRoom('b', 's');
    const step = stepsWith(store, async () => {
      await api.sendMessage({ agentName: 'a', to: 'b', message: 'own', clientMessageId: 'k' });
      await end(api);
    });
    await expect(load(step, await exportFile(await largeExport()))).rejects.toThrow('Nothing was imported');
    expect(texts(await api.getMessages({ agentName: 'b' }))).toEqual(left);
    expect(await api.getUnread('b')).toMatchObject({ direct: left.length });
  });

  test('an import that fails half-way leaves nothing', async () => {
    const [store, folder] = [await newStore(), oldFolderOf(2 * COUNT, 'x'.repeat(10_000))];
    writeFiles(folder, { 'rooms/s/messages.jsonl': '' });
    const late = JSON.stringify({ id: 'late', agentName: 'a', message: 'late', timestamp: new Date() });
    const step = stepsWith(store, async () => writeFiles(folder, { 'rooms/s/messages.jsonl': late }));
    await expect(importFolder(step, folder)).rejects.toThrow('changed during the import');
    const { api } = await roomWith(store);
    expect(texts(await api.getMessages({ roomName: 'r' }))).toEqual([]);
  });
});
