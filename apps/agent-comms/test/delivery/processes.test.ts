import { expect, test } from 'vitest';
import {
  AT_ONCE,
  eventually,
  onBothDatabases,
  onPostgres,
  range,
  roomWith,
  texts,
  untilWaiting,
} from '../databases.ts';
import { crowd } from './crowd.ts';

onBothDatabases((newStore) => {
  test('8 writers and 2 waiters: nothing acknowledged is lost, even when writers are killed mid-stream', async () => {
    const { writers, acknowledged, send, finish } = await crowd(await newStore());
    const write = async (writer, index) => {
      const survives = index < 4;
      for (let n = 0; n < 40 || !survives; n++) {
        const sending = send(writer, `${index}:${n}`);
        if (!survives && n === 10) setTimeout(() => writer.kill('SIGKILL'), index);
        await sending;
      }
    };
    const outcomes = await Promise.allSettled(writers.map(write));
    const killed = expect.stringContaining('SIGKILL');
    expect(outcomes.map(({ reason }) => reason?.message)).toEqual([
      ...Array(4).fill(undefined),
      ...Array(4).fill(killed),
    ]);
    const stored = await finish();
    expect(stored.length - acknowledged.length).toBeLessThanOrEqual(4);
    expect(stored.filter((message) => message.startsWith('0:'))).toEqual(range(40).map((n) => `0:${n}`));
  });

  test('8 processes open a new store and create one room at once: one wins, and all read its writes', async () => {
    const store = await newStore();
    const servers = await Promise.all(range(8).map(() => store.server()));
    const outcomes = await Promise.allSettled(servers.map((server) => server.use('create_room', { roomName: 'same' })));
    const refusals = outcomes.filter(({ reason }) => reason).map(({ reason }) => reason.message);
    expect(refusals).toEqual(Array(7).fill(expect.stringMatching(/^ROOM_ALREADY_EXISTS/)));
    for (const [index, server] of servers.entries()) {
      expect((await server.use('list_rooms')).rooms).toMatchObject([{ name: 'same', userCount: index }]);
      await server.use('enter_room', { roomName: 'same', agentName: `a${index}` });
    }
  });

  test('a cancelled wait consumes nothing, even when it is cancelled after its reply', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b');
    const server = await store.server('--agent', 'b');
    void server.use('wait_for_messages', { timeout: 0 });
    await untilWaiting(api, 'b');
    server.cancel(server.lastId);
    await untilWaiting(api);
    await say('a', '1');
    expect(texts(await server.use('wait_for_messages'))).toEqual(['1']);
    const answered = server.lastId;
    await say('a', '2');
    expect(texts(await server.use('wait_for_messages'))).toEqual(['2']);
    server.cancel(answered);
    expect(texts(await server.use('wait_for_messages'))).toEqual(['1']);
    expect(texts(await server.use('wait_for_messages', AT_ONCE))).toEqual([]);
  });

  test('a killed agent goes offline with its lease, and returns to its rooms and unread messages', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b');
    const first = await store.server('--agent', 'b');
    first.use('wait_for_messages', { timeout: 0 }).catch(() => {});
    await untilWaiting(api, 'b');
    await first.kill('SIGKILL');
    await store.age(30_000);
    await say('a', 'missed');
    expect((await api.getRoomUsers('r')).users[1]).toEqual({ name: 'b', status: 'offline', messageCount: 0 });
    const second = await store.server('--agent', 'b');
    expect(texts(await second.use('wait_for_messages'))).toEqual(['missed']);
    expect((await api.getRoomUsers('r')).users[1]).toEqual({ name: 'b', status: 'online', messageCount: 0 });
    expect(await second.close()).toBe(0);
    expect((await store.api().listRooms('b')).rooms).toMatchObject([{ unreadCount: 0 }]);
    expect(await api.getOnlineUsersCount('r')).toBe(1);
  });
});

onPostgres((newStore, cluster) => {
  test('the database crashes and restarts under 8 writers and 2 waiters', async () => {
    const { writers, acknowledged, send, finish } = await crowd(await newStore());
    let writing = true;
    const write = async (writer, index) => {
      for (let n = 0; writing; n++) {
        await send(writer, `${index}:${n}`).catch((error) => {
          expect(error.message).toMatch(/^STORAGE_ERROR.*may have been made/);
          return send(writer, `${index}:${n}`);
        });
      }
    };
    const moreTraffic = () => eventually(() => acknowledged.length).toBeGreaterThan(acknowledged.length + 60);
    const disturb = async () => {
      for (const mode of ['immediate', 'fast'] as const) {
        await moreTraffic();
        await cluster().halt(mode);
        await cluster().resume();
      }
      await moreTraffic();
      writing = false;
    };
    await Promise.all([...writers.map(write), disturb()]);
    expect(await finish()).toHaveLength(acknowledged.length);
  });

  test('a wait outlives the loss of its listening connection', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b');
    const wait = (await store.server('--agent', 'b')).use('wait_for_messages', { timeout: 0 });
    await untilWaiting(api, 'b');
    const cut =
      "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'agent_comms listener'";
    await eventually(() => cluster().sql(cut)).toBe('t');
    await say('a', 'while deaf');
    expect(texts(await wait)).toEqual(['while deaf']);
  });

  test('a password reaches neither a reply nor the log', async () => {
    const store = await newStore();
    await cluster().sql(`drop database ${new URL(store.databaseUrl).pathname.slice(1)}`);
    const server = await store.server();
    const { text } = await server.call('agent_communication_list_rooms');
    expect(text).toMatch(/^STORAGE_ERROR: PostgreSQL at 127.0.0.1.*does not exist/);
    await server.close();
    expect(text + server.stderr).not.toContain(cluster().password);
  });
});
