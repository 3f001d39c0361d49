import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectRealClient, repositoryRoot } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { onBothDatabases, range, roomWith, sqliteStore, texts } from '../databases.ts';

const r = { roomName: 'r' };

test('the tool list is small, and the reference page is current', async () => {
  const store = sqliteStore();
  const tools = await (await store.server()).listTools();
  expect(tools).toMatchSnapshot();
  expect(tools.length).toBeLessThanOrEqual(15);
  expect(JSON.stringify({ tools }).length).toBeLessThanOrEqual(9000);
  const page = readFileSync(join(repositoryRoot, 'docs/reference/agent-comms.md'), 'utf8');
  expect((await store.cli('list', '--markdown')).stdout).toBe(page);
});

test.each(['sdk', 'client'] as const)('the official %s library can call the tools', async (library) => {
  const client = await connectRealClient(sqliteStore().launch([]), library);
  expect(await client.toolNames()).toContain('agent_communication_create_room');
  expect(JSON.parse((await client.call('agent_communication_create_room', r)).text)).toMatchObject({ success: true });
  await client.close();
});

onBothDatabases((newStore) => {
  test.each(['over stdio', 'in this process'])('two agents use every tool, %s', async (how) => {
    const store = await newStore();
    const [a, b] =
      how === 'over stdio'
        ? await Promise.all([store.server('--agent', 'a'), store.server()])
        : [store.service('a'), store.service()];
    await a.use('create_room', { ...r, description: 'Work', inviteOnly: true });
    expect(await b.use('list_rooms')).toEqual({ rooms: [] });
    await a.use('invite', { ...r, invitees: ['b'] });
    await a.use('enter_room', r);
    await b.use('enter_room', { ...r, agentName: 'b', profile: { role: 'qa' } });
    const wait = b.use('wait_for_messages', r);
    const { messageId, timestamp } = await a.use('send_message', { ...r, message: '@b、hi', metadata: { k: 1 } });
    const messages = [
      { id: messageId, agentName: 'a', ...r, message: '@b、hi', timestamp, mentions: ['b'], metadata: { k: 1 } },
    ];
    expect(await wait).toEqual({ messages, hasNewMessages: true, timedOut: false, hasMore: false });
    expect(await b.use('get_messages', r)).toEqual({ ...r, messages, count: 1, hasMore: false });
    expect(await b.use('search_messages', { query: 'hi' })).toMatchObject({ messages });
    expect(await a.use('get_status', { messageId: Number(messageId) })).toEqual({
      messageId,
      receivedBy: ['b'],
      pendingFor: [],
    });
    await b.use('claim', { ...r, resources: [join(store.folder, 'src')] });
    await expect(a.use('claim', { ...r, resources: ['src/x.ts'] })).rejects.toThrow(/^CLAIM_CONFLICT.*which b holds/);
    expect(await a.use('list_room_users', r)).toMatchObject({
      users: [{ name: 'a' }, { claims: ['src'] }],
      onlineCount: 2,
    });
    expect(await b.use('release', r)).toMatchObject({ releasedCount: 1 });
    await b.use('leave_room', r);
    await expect(b.use('send_message', { ...r, message: 'x' })).rejects.toThrow(/^AGENT_NOT_IN_ROOM/);
    expect(await a.use('get_status')).toMatchObject({ totalRooms: 1, totalOnlineUsers: 1, totalMessages: 1 });
    for (const [tool, clearedCount] of Object.entries({ clear_room_messages: 1, delete_room: 0 })) {
      for (const confirm of [undefined, false]) {
        await expect(a.use(tool, { ...r, confirm })).rejects.toThrow(/^CONFIRMATION_REQUIRED/);
      }
      expect(await a.use(tool, { ...r, confirm: true })).toEqual({ success: true, ...r, clearedCount });
    }
    await expect(a.use('get_messages', r)).rejects.toThrow(/^ROOM_NOT_FOUND/);
  });
});

test('agentName is needed unless exactly one name is in use', async () => {
  const store = sqliteStore();
  await roomWith(store);
  const server = store.service();
  await expect(server.use('enter_room', r)).rejects.toThrow(/^VALIDATION_ERROR: "agentName" is required/);
  for (const agentName of 'ab') await server.use('enter_room', { ...r, agentName });
  await expect(server.use('send_message', { ...r, message: 'x' })).rejects.toThrow('in use here: a, b');
  await store.api().enterRoom('a', 'r');
  await expect(server.use('get_messages', { ...r, agentName: 'a' })).rejects.toThrow(/^NAME_TAKEN/);
});

test('a name that is entered after another was lost becomes the default', async () => {
  const store = sqliteStore();
  await roomWith(store);
  const server = store.service();
  const send = (more) => server.use('send_message', { ...r, message: 'x', ...more });
  await server.use('enter_room', { ...r, agentName: 'a' });
  await store.api().enterRoom('a', 'r');
  for (const _ of range(2)) await expect(send()).rejects.toThrow(/^NAME_TAKEN/);
  await server.use('enter_room', { ...r, agentName: 'a2' });
  await expect(send({ agentName: 'a' })).rejects.toThrow(/^NAME_TAKEN/);
  await send();
  expect((await server.use('get_messages', r)).messages).toMatchObject([{ agentName: 'a2' }]);
});

test('both are told when a task is handed to an agent that has not entered yet', async () => {
  const store = sqliteStore();
  await roomWith(store, 'a', 'b');
  const [a, late] = [store.service('a'), store.service('late')];
  const send = () => a.use('send_message', { ...r, message: '@B @all @a: @Late does the API' });
  expect(await send()).toMatchObject({ notInRoom: ['Late'], warning: expect.any(String) });
  expect((await late.use('enter_room', r)).message).toContain('get_messages');
  expect((await late.use('enter_room', r)).message).not.toContain('get_messages');
  expect(await send()).not.toHaveProperty('notInRoom');
});

test('the receipts of a crowded room fit a reply', async () => {
  const store = sqliteStore();
  const { say } = await roomWith(store, 'a', ...range(160).map((n) => String(n).padStart(50, 'x')));
  const receipts = await store.service('a').use('get_status', { messageId: await say('a', 'hi') });
  expect(receipts).toMatchObject({ receivedCount: 0, pendingCount: 160 });
  expect(JSON.stringify(receipts).length).toBeLessThanOrEqual(8000);
});

test('--max-wait ends even a wait without a timeout', async () => {
  const store = sqliteStore();
  await roomWith(store, 'a');
  const server = await store.server('--agent', 'a', '--max-wait', '1');
  // Opening the store must not count against that second.
  await server.use('enter_room', { roomName: 'r' });
  expect(await server.use('wait_for_messages', { timeout: 0 })).toMatchObject({ timedOut: true });
});

test('long lists come in pages that fit a reply, and no message is cut', async () => {
  const store = sqliteStore();
  const { api, say } = await roomWith(store, 'b', ...range(200).map((n) => `agent-${n}`));
  const sent = [...range(100).map((n) => `${n} ${'x'.repeat(200)}`), '😀'.repeat(10_000), 'last'];
  for (const message of sent) await say('agent-0', message);
  for (const n of range(200)) await api.createRoom(`room-${n}`);
  await api.claim({ ...r, agentName: 'agent-0', resources: range(100).map((n) => `${'x'.repeat(100)}${n}`) });
  const server = await store.server('--agent', 'b');
  const all = async (tool, list, argumentsAfter) => {
    const items = [];
    for (let page = { hasMore: true }; page.hasMore; items.push(...page[list])) {
      page = await server.use(tool, argumentsAfter(page));
      if (page[list].length > 1) expect(JSON.stringify(page).length).toBeLessThanOrEqual(8000);
    }
    return items;
  };
  const older = (page) => ({ ...r, limit: 1000, before: page.messages?.at(-1).id });
  expect(texts({ messages: await all('get_messages', 'messages', older) })).toEqual(sent.toReversed());
  expect(texts({ messages: await all('wait_for_messages', 'messages', () => r) })).toEqual(sent);
  for (const tool of ['list_rooms', 'get_status']) {
    expect(await all(tool, 'rooms', (page) => ({ offset: page.nextOffset }))).toHaveLength(201);
  }
  const users = await all('list_room_users', 'users', (page) => ({ ...r, offset: page.nextOffset }));
  expect([users.length, users[0].claimCount]).toEqual([201, 100]);
});
