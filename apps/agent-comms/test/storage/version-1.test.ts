import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { AT_ONCE, onBothDatabases, onPostgres, sqliteStore, type TestStore, texts } from '../databases.ts';

// One small conversation as version 1 stored it. Never rewrite these files: a new format gets a folder of its own.
const frozen = (name) => join(import.meta.dirname, 'version-1', name);

async function expectConversation(store: TestStore) {
  const api = store.api();
  const r = { roomName: 'r' };
  expect(await api.getAllRoomNames()).toEqual(['old', 'r']);
  expect(await api.listRooms('b')).toMatchObject({
    rooms: [{ messageCount: 1 }, { description: 'Open to all', userCount: 2, messageCount: 5, unreadCount: 3 }],
    unreadDirect: 1,
  });
  expect(await api.getRoomData('p', 'guest')).toMatchObject({ inviteOnly: true, maxMembers: 3, messageCount: 1 });
  expect((await api.getRoomUsers('r')).users).toMatchObject([
    { name: 'a', messageCount: 5, profile: { role: 'lead', capabilities: ['review'], metadata: { level: 1 } } },
    { name: 'b', status: 'offline' },
    { name: 'gone', left: true },
  ]);
  expect(await api.listClaims('r')).toEqual([
    { resource: 'Src', agentName: 'a', note: 'refactoring', expiresAt: '2999-01-01T00:00:00.000Z' },
  ]);
  await expect(api.claim({ agentName: 'b', ...r, resources: ['src/a.ts'] })).rejects.toThrow('overlaps');

  expect((await api.getMessages({ thread: '6f1c0a52-old' })).messages).toMatchObject([
    { message: 'from the old server', timestamp: '2025-01-01T00:00:00.000Z' },
  ]);
  expect((await api.getMessages({ thread: '6' })).messages).toMatchObject([
    { message: 'unread reply', replyTo: '6' },
    { id: '6', agentName: 'a', message: 'Grüße 会議 😀', metadata: { k: [1] } },
  ]);
  expect(texts(await api.getMessages({ agentName: 'b' }))).toEqual(['unread direct', 'read direct']);
  expect(texts(await api.getMessages({ agentName: 'b', ...r, mentionsOnly: true }))).toEqual([
    'unread @B',
    'taken early @all',
  ]);
  expect(texts(await api.searchMessages({ agentName: 'guest', query: 'SECRET' }))).toEqual(['secret']);

  const send = (message, clientMessageId) => api.sendMessage({ agentName: 'a', ...r, message, clientMessageId });
  expect(await send('Grüße 会議 😀', 'once')).toMatchObject({ messageId: '6', duplicate: true });
  expect(await send('new', 'twice')).toMatchObject({ messageId: '15' });
  const waited = await api.waitForMessages({ agentName: 'b', includeEvents: true, ...AT_ONCE });
  expect(texts(waited)).toEqual(['given back', 'unread reply', 'unread @B', 'unread direct', 'new']);
  expect(waited.events.map(({ type, agentName }) => `${agentName} ${type}`)).toEqual(['gone enter', 'gone leave']);
  expect(await api.clearRoomMessages('r')).toMatchObject({ clearedCount: 6 });
  expect(texts(await api.searchMessages({ query: 'unread' }))).toEqual([]);
}

test('a SQLite store of version 1 opens, and does not import its folder again', async () => {
  const store = sqliteStore({ 'rooms.json': { rooms: { again: {} } } });
  writeFileSync(store.file, gunzipSync(readFileSync(frozen('agent-comms.db.gz'))));
  await expectConversation(store);
});

onPostgres((newStore, cluster) => {
  test('a store of version 1 opens', async () => {
    const store = await newStore();
    await cluster().sql(readFileSync(frozen('postgres.sql'), 'utf8'), store.databaseUrl);
    await expectConversation(store);
  });
});

onBothDatabases((newStore) => {
  test('an export of version 1 is imported', async () => {
    const store = await newStore();
    await store.api().importFrom(frozen('export.jsonl'));
    await expectConversation(store);
  });
});
