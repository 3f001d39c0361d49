import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/storage/database.ts';
import { eventually, onBothDatabases, roomWith, sqliteStore, texts } from '../databases.ts';
import { oldFolderOf } from '../steps.ts';

const r = { roomName: 'r' };

/** Runs `meanwhile` while another process is in the middle of a write. */
function whileLocked(store, meanwhile) {
  const database = new Database(store.folder, store.databaseUrl);
  onTestFinished(() => database.close());
  return database.write(async ({ db }) => {
    let done = false;
    const work = meanwhile().finally(() => {
      done = true;
    });
    work.catch(() => {});
    // PostgreSQL takes the lock from a transaction that stays idle.
    while (!done) await Promise.all([db.selectFrom('counter').selectAll().execute(), sleep(20)]);
    return work;
  });
}

onBothDatabases((newStore) => {
  test('--max-wait ends a wait for the lock, and the send is not made later', async () => {
    const store = await newStore();
    const { api } = await roomWith(store, 'a', 'b');
    const [hasty, patient] = [
      await store.server('--agent', 'a', '--max-wait', '1'),
      await store.server('--agent', 'b'),
    ];
    const [sending] = await whileLocked(store, async () => {
      const sending = patient.use('send_message', { ...r, message: 'patient' });
      await expect(hasty.use('send_message', { ...r, message: 'hasty' })).rejects.toThrow(/^STORAGE_ERROR.*lock/);
      return [sending];
    });
    await Promise.all([sending, hasty.close()]);
    expect(texts(await api.getMessages(r))).toEqual(['patient']);
  });

  test('a wait keeps to its limit while it queues behind a locked write, and takes nothing', async () => {
    const store = await newStore();
    const { api, say, heard } = await roomWith(store, 'a', 'b');
    await say('a', 'first');
    const [sending] = await whileLocked(store, async () => {
      const sending = say('a', 'second');
      await expect(api.waitForMessages({ agentName: 'b', maxWaitMs: 1 })).rejects.toThrow('did not answer in time');
      return [sending];
    });
    await sending;
    expect(await heard('b')).toEqual(['first', 'second']);
  });

  test('a wait that is cancelled while the store is locked takes the name from nobody', async () => {
    const store = await newStore();
    const { say } = await roomWith(store, 'a');
    const [waiting] = await whileLocked(store, async () => {
      const cancel = new AbortController();
      const waiting = store.api().waitForMessages({ agentName: 'a', ...r, signal: cancel.signal });
      cancel.abort();
      return [waiting.catch((error) => error.name)];
    });
    expect(await waiting).toBe('AbortError');
    await expect(say('a', 'still mine')).resolves.toBeDefined();
  });

  test('no write is made that was cancelled while it waited for the lock', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a');
    await api.createRoom('p', undefined, { inviteOnly: true, agentName: 'a' });
    await api.claim({ agentName: 'a', ...r, resources: ['held'] });
    await say('a', 'kept');
    const picture = () =>
      Promise.all([api.listRooms('a'), api.listRooms('guest'), api.listClaims('r'), api.getMessages(r)]);
    const before = await picture();
    const server = await store.server('--agent', 'a');
    await whileLocked(store, async () => {
      for (const [suffix, args] of Object.entries({
        send_message: { ...r, message: 'late' },
        create_room: { roomName: 'late' },
        enter_room: { roomName: 'p' },
        invite: { roomName: 'p', invitees: ['guest'] },
        release: r,
        claim: { ...r, resources: ['late'] },
        clear_room_messages: { ...r, confirm: true },
        leave_room: r,
        delete_room: { ...r, confirm: true },
      })) {
        void server.use(suffix, args);
        server.cancel(server.lastId);
      }
      await server.request('ping');
    });
    // It queues behind the cancelled calls.
    await server.use('list_rooms');
    expect(await picture()).toEqual(before);
  });
});

test('a call with a limit does not sit out the first import, which goes on', async () => {
  const store = sqliteStore();
  cpSync(oldFolderOf(2000, 'old'), store.folder, { recursive: true });
  const api = store.api({ maxWaitMs: 1 });
  await expect(api.createRoom('s')).rejects.toThrow('still being imported');
  await eventually(() => api.getAllRoomNames().catch(String)).toEqual(['r']);
});

test('a wait that found nothing before the store held it up times out', async () => {
  const store = sqliteStore();
  const { api } = await roomWith(store, 'a');
  // It is stuck at showing others that it waits, for which the store would go on trying for 30 seconds.
  const result = await whileLocked(store, () => api.waitForMessages({ agentName: 'a', maxWaitMs: 400 }));
  expect(result).toEqual({ messages: [], hasNewMessages: false, timedOut: true, hasMore: false });
});
