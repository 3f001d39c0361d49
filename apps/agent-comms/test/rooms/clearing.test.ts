import { expect, test } from 'vitest';
import { clearRoom, deleteRoom, ROWS_PER_STEP } from '../../src/rooms/clearing.ts';
import { AT_ONCE, onBothDatabases, texts } from '../databases.ts';
import { oldFolderOf, stepsWith } from '../steps.ts';

const COUNT = ROWS_PER_STEP + 10;
const r = { roomName: 'r' };

onBothDatabases((newStore) => {
  async function largeRoom() {
    const store = await newStore();
    const api = store.api();
    await api.importFrom(oldFolderOf(COUNT, 'é @b'));
    await api.enterRoom('a', 'r');
    return { store, api, say: (message) => api.sendMessage({ agentName: 'a', ...r, message }) };
  }

  test('between the steps of a clearing the counts are right, and what is sent then is kept', async () => {
    const { store, api, say } = await largeRoom();
    const step = stepsWith(store, async () => {
      expect((await api.getStatus()).rooms).toMatchObject([{ totalMessages: 10, storageSize: 50 }]);
      await say('@b meanwhile');
      expect((await api.listRooms('b')).rooms).toMatchObject([{ unreadCount: 1 }]);
    });
    expect(await clearRoom(step, r)).toMatchObject({ clearedCount: COUNT });
    expect((await api.listRooms('b')).rooms).toMatchObject([{ messageCount: 1, unreadCount: 1 }]);
    expect(texts(await api.getMessages(r))).toEqual(['@b meanwhile']);
    expect(texts(await api.waitForMessages({ agentName: 'b', mentionsOnly: true, ...AT_ONCE }))).toEqual([
      '@b meanwhile',
    ]);
  });

  test('a deletion counts what it deleted itself, whatever is cleared or sent between its steps', async () => {
    const { store, api, say } = await largeRoom();
    const step = stepsWith(store, async () => {
      expect(await api.clearRoomMessages('r')).toMatchObject({ clearedCount: 10 });
      await say('meanwhile');
    });
    expect(await deleteRoom(step, r)).toMatchObject({ clearedCount: ROWS_PER_STEP + 1 });
  });

  test('an imported id is found in any part of a large room, until it is cleared', async () => {
    const { api } = await largeRoom();
    for (const n of [1, COUNT - 1]) {
      expect((await api.getMessages({ ...r, before: `old-${n}`, limit: 1 })).messages[0].id).toBe(`old-${n - 1}`);
    }
    await api.clearRoomMessages('r');
    await expect(api.getReceipts('old-1')).rejects.toThrow('no message');
  });

  test('a deletion in steps spares a new room of the same name', async () => {
    const { store, api, say } = await largeRoom();
    const step = stepsWith(store, async () => {
      await api.deleteRoom('r');
      await api.createRoom('r');
      await api.enterRoom('a', 'r');
      await say('new');
    });
    await deleteRoom(step, r);
    expect(texts(await api.getMessages(r))).toEqual(['new']);
  });
});
