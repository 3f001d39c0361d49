import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AgentNotInRoomError, CommsError, RoomAlreadyExistsError } from '../../src/index.ts';
import { AT_ONCE, onBothDatabases, range, roomWith, sqliteStore, texts } from '../databases.ts';

async function busyStore(store) {
  const { api, say, heard } = await roomWith(store, 'a', 'b', 'gone');
  await api.leaveRoom('gone', 'r');
  await api.createRoom('p', 'Private', { inviteOnly: true, agentName: 'a', maxMembers: 3 });
  await api.enterRoom('a', 'p', { role: 'lead' });
  await say('a', 'secret', { roomName: 'p' });
  const first = await say('a', 'read', { metadata: { k: [1] }, clientMessageId: 'k' });
  await say('a', 'read direct', { to: 'b' });
  await heard('b');
  await say('a', 'unread\u2028line', { replyTo: first });
  await say('a', 'taken early @all');
  await heard('b', { mentionsOnly: true });
  await say('a', 'unread direct', { to: 'b' });
  await api.claim({ agentName: 'a', roomName: 'r', resources: ['src'] });
  return api;
}

async function exported(api) {
  const pieces = [];
  await api.exportTo((text) => pieces.push(text));
  return join(tempFolder({ 'export.jsonl': pieces.join('') }), 'export.jsonl');
}

const picture = (api) =>
  Promise.all([
    api.listRooms('a'),
    api.listRooms('b'),
    api.getRoomData('p', 'a'),
    api.listClaims('r'),
    api.getUnread('b'),
    api.getMessages({ roomName: 'r' }),
    api.getMessages({ agentName: 'b' }),
    api.getMessages({ agentName: 'b', roomName: 'r', mentionsOnly: true }),
    api.searchMessages({ agentName: 'a', query: 'secret' }),
    api.getStatus(undefined, 'a').then(({ rooms }) => rooms.map((room) => room.storageSize)),
    api.getRoomUsers('p', 'a').then(({ users }) => users.map(({ status, ...rest }) => rest)),
  ]);

onBothDatabases((newStore) => {
  test('a store moves here from SQLite and back, whole', async () => {
    const source = await busyStore(sqliteStore());
    const [there, back] = [(await newStore()).api(), sqliteStore().api()];
    expect(await there.importFrom(await exported(source))).toEqual({ rooms: 2, messages: 6, problems: [] });
    await back.importFrom(await exported(there));
    for (const api of [there, back]) {
      expect(await picture(api)).toEqual(await picture(source));
      await expect(api.enterRoom('b', 'p')).rejects.toThrow(AgentNotInRoomError);
      const retry = { agentName: 'a', roomName: 'r', message: 'read', clientMessageId: 'k' };
      expect(await api.sendMessage(retry)).toMatchObject({ duplicate: true });
      await api.sendMessage({ agentName: 'a', roomName: 'r', message: 'new' });
      expect(texts(await api.waitForMessages({ agentName: 'b' }))).toEqual([
        'unread\u2028line',
        'unread direct',
        'new',
      ]);
    }
  });

  test('a restored store exports the same records', async () => {
    const [file, copy] = [await exported(await busyStore(sqliteStore())), (await newStore()).api()];
    await copy.importFrom(file);
    const records = (path) => readFileSync(path, 'utf8').split('\n').slice(1);
    expect(records(await exported(copy))).toEqual(records(file));
  });

  test('an export joins a store that is in use, once', async () => {
    const file = await exported(await busyStore(sqliteStore()));
    const { api, say, heard } = await roomWith(await newStore(), 'b', 'c');
    await say('c', 'had', { to: 'b' });
    await heard('b');
    await say('c', 'waiting', { to: 'b' });
    await expect(api.importFrom(file)).rejects.toThrow(RoomAlreadyExistsError);
    expect(await api.roomExists('p')).toBe(false);
    await api.deleteRoom('r');
    await api.importFrom(file);
    await expect(api.importFrom(file)).rejects.toThrow('imported here before');
    expect(await api.getUnread('b')).toMatchObject({ direct: 2 });
    const { messages } = await api.waitForMessages({ agentName: 'b', ...AT_ONCE });
    expect(texts({ messages })).toEqual(['waiting', 'unread\u2028line', 'unread direct']);
    expect(texts(await api.getMessages({ thread: messages[1].replyTo }))).toEqual(['unread\u2028line', 'read']);
  });

  test('tables longer than a batch come whole', async () => {
    const { api, say } = await roomWith(await newStore(), 'a');
    await say(
      'a',
      range(1200)
        .map((n) => `@a${n}`)
        .join(' '),
    );
    const copy = (await newStore()).api();
    await copy.importFrom(await exported(api));
    expect(readFileSync(await exported(copy), 'utf8').match(/"type":"mentions"/g)).toHaveLength(1200);
  });
});

test('a file that is damaged, cut short or too new is refused with its line, and imports nothing', async () => {
  const file = await exported(await busyStore(sqliteStore()));
  const good = readFileSync(file, 'utf8');
  const api = sqliteStore().api();
  for (const [text, cause] of [
    ['', 'cut short'],
    [good.slice(0, good.lastIndexOf('{"type":"end"')), 'cut short'],
    [good.slice(0, -9), 'not JSON'],
    [good + good, 'follows the end line'],
    [good.replace(/.*"type":"claims".*\n/, ''), 'it counts'],
    [good.replace('"version":1', '"version":2'), 'has version 2'],
    [good.replace('"name":"a"', '"name":"a b"'), 'line 2: "name"'],
    [good.replace('"kind":"inbox"', '"kind":"open"'), 'only an inbox'],
    [good.replace('"recipient":"b"', '"recipient":"a"'), "its recipient's inbox"],
    [good.replace(/"read_seq":\d+/, '"read_seq":999'), 'beyond'],
    [good.replace(/"last_seq":\d+/, `"last_seq":${Number.MAX_SAFE_INTEGER}`), '"last_seq"'],
    ['x'.repeat(1_100_000), 'line 1: it has more than'],
    ['{"id":"1"}', 'line 1: this is not the header'],
  ]) {
    writeFileSync(file, text);
    await expect(api.importFrom(file)).rejects.toThrow(cause);
  }
  await expect(api.importFrom(`${file}.none`)).rejects.toThrow('cannot be read');
  expect(await api.getRoomCount()).toBe(0);
  writeFileSync(file, `\uFEFF${good.replaceAll('\n', '\r\n\r\n')}`);
  expect(await api.importFrom(file)).toMatchObject({ rooms: 2, messages: 6 });
});

test('whatever one character of an export becomes, it is imported or refused with a code', async () => {
  const file = await exported(await busyStore(sqliteStore()));
  const good = readFileSync(file, 'utf8');
  const api = sqliteStore().api();
  const damage = fc.asyncProperty(
    fc.noBias(fc.nat(good.length)),
    fc.constantFrom(...'"{9-a@\n', ''),
    async (at, character) => {
      await api.clearAllRooms();
      writeFileSync(file, good.slice(0, at) + character + good.slice(at + 1));
      await api.importFrom(file).catch((error) => expect(error).toBeInstanceOf(CommsError));
    },
  );
  await fc.assert(damage, { seed: 1, numRuns: 150 });
});
