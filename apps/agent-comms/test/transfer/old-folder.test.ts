import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeFiles } from '@troika-mcp/testkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AT_ONCE, onBothDatabases, onPostgres, range, sqliteStore, texts } from '../databases.ts';

const at = (minute) => `2025-01-01T00:0${minute}:00.000Z`;
const line = (id, agentName, message, minute, more = {}) =>
  JSON.stringify({ id, agentName, message, timestamp: at(minute), mentions: [], ...more });
const user = (status, minute, more = {}) => ({ status, messageCount: 0, joinedAt: at(minute), ...more });

const intact = {
  'rooms.json': { rooms: { r: { description: 'Old', createdAt: at(0), messageCount: 0, userCount: 9 } } },
  'rooms/r/presence.json': {
    users: {
      a: user('offline', 0, { profile: { role: 'x' } }),
      b: user('online', 0),
      c: user('online', 0),
      late: user('online', 4),
    },
  },
  'rooms/r/read_status.json': {
    b: { lastReadMessageId: 'id-2', lastReadTimestamp: at(9) },
    c: { lastReadMessageId: 'cleared', lastReadTimestamp: at(3) },
  },
  'rooms/r/messages.jsonl': [
    line('id-1', 'a', 'one x@example.com', 1, { mentions: ['example'], metadata: { k: 1 } }),
    line('id-2', 'system', 'b is waiting for new messages', 2, { metadata: { type: 'system' } }),
    line('id-3', 'a', 'two @b', 3),
    line('id-4', 'system', 'an agent of that name', 5),
  ].join('\n'),
};

onBothDatabases((newStore) => {
  test('an old folder is recounted, and keeps its ids and what is unread', async () => {
    const api = (await newStore()).api();
    const folder = tempFolder(intact);
    expect(await api.importFrom(folder)).toEqual({ rooms: 1, messages: 3, problems: [] });
    expect(await api.getRoomData('r')).toEqual({ description: 'Old', createdAt: at(0), messageCount: 3, userCount: 3 });
    expect((await api.getRoomUsers('r')).users[0]).toMatchObject({
      messageCount: 2,
      profile: { role: 'x' },
      left: true,
    });
    expect((await api.getMessages({ roomName: 'r', before: 'id-3' })).messages).toMatchObject([
      { id: 'id-1', timestamp: at(1), mentions: [], metadata: { k: 1 } },
    ]);
    const heard = async (agentName, more = {}) => texts(await api.waitForMessages({ agentName, ...AT_ONCE, ...more }));
    expect(await heard('b', { mentionsOnly: true })).toEqual(['two @b']);
    for (const agent of ['b', 'c', 'late']) expect(await heard(agent)).toEqual(['an agent of that name']);
    expect(await api.importFrom(folder)).toEqual({
      rooms: 0,
      messages: 0,
      problems: [expect.stringContaining("'r' was skipped")],
    });
  });

  test('each damaged file is named, and the rest comes in', async () => {
    const api = (await newStore()).api();
    const folder = tempFolder({
      'rooms.json': '\uFEFF{"rooms":{"__proto__":{},"../up":{}}}',
      'rooms/unlisted/presence.json': '{"users":{}}  "a": {}}',
      'rooms/unlisted/read_status.json': '[]',
      'rooms/unlisted/messages.jsonl': `${line('1', 'a', 'nul\0', 1)}\r\n\r\n{"id":"torn\r\n${line('2', 'a', 'kept', 2)}`,
      'rooms/not a name/presence.json': '{}',
    });
    const { problems, ...counts } = await api.importFrom(folder);
    expect(counts).toEqual({ rooms: 2, messages: 2 });
    const causes = [
      /rooms.json.*\.\.\/up/,
      /not a name/,
      /read_status.json/,
      /presence.json/,
      /messages.jsonl.*line 3\./,
    ];
    expect(problems).toEqual(causes.map((cause) => expect.stringMatching(cause)));
    expect(await api.getAllRoomNames()).toEqual(['__proto__', 'unlisted']);
    expect(texts(await api.getMessages({ roomName: 'unlisted' }))).toEqual(['kept', 'nul\uFFFD']);
    await expect(api.importFrom(tempFolder())).rejects.toThrow('neither rooms.json');
  });
});

test('the data folder itself is imported once, by whichever process is first, and left untouched', async () => {
  const store = sqliteStore(intact);
  const contents = () => Object.keys(intact).map((name) => readFileSync(join(store.folder, name), 'utf8'));
  const before = contents();
  const statuses = await Promise.all(range(4).map(() => store.api().getStatus()));
  expect(statuses.map((status) => status.totalMessages)).toEqual([3, 3, 3, 3]);
  await store.api().clearAllRooms();
  expect(await store.api().getRoomCount()).toBe(0);
  expect(contents()).toEqual(before);
});

test('whatever one character of an old file becomes, the room comes in with true counts', async () => {
  const api = sqliteStore().api();
  const damage = fc.asyncProperty(
    fc.constantFrom(...Object.keys(intact)),
    fc.noBias(fc.nat()),
    fc.constantFrom(...'"{[9-a\\\n\0', ''),
    async (name, place, character) => {
      const good = typeof intact[name] === 'string' ? intact[name] : JSON.stringify(intact[name]);
      const at = place % good.length;
      await api.clearAllRooms();
      await api.importFrom(tempFolder({ ...intact, [name]: good.slice(0, at) + character + good.slice(at + 1) }));
      const { count } = await api.getMessages({ roomName: 'r' });
      expect(count).toBeGreaterThan(0);
      expect(await api.getRoomData('r')).toMatchObject({ messageCount: count });
    },
  );
  await fc.assert(damage, { seed: 1, numRuns: 60 });
});

test('importing the data folder by name reports that first import', async () => {
  const store = sqliteStore(intact);
  expect(await store.api().importFrom(store.folder)).toEqual({ rooms: 1, messages: 3, problems: [] });
});

onPostgres((newStore) => {
  test("one person's old files do not flow into a team's database unasked", async () => {
    const store = await newStore();
    writeFiles(store.folder, intact);
    expect(await store.api().getRoomCount()).toBe(0);
  });
});
