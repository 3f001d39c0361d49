import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { RoomsAPI } from '../../src/index.ts';
import { startUi } from '../../src/ui/server.ts';
import { eventually, onBothDatabases, range, roomWith, sqliteStore, texts, untilWaiting } from '../databases.ts';
import { launchUi } from './launch.ts';

const folder = new URL('../../dist/page/', import.meta.url);

async function serve(store, person = 'me') {
  const openApi = () => new RoomsAPI(store.folder, { databaseUrl: store.databaseUrl });
  const ui = await startUi({ person, port: 0, folder, openApi });
  onTestFinished(() => ui.close());
  const { origin, hash, port } = new URL(ui.link);
  const authorization = `Bearer ${hash.replace('#token=', '')}`;
  // `fetch` would not let a test choose the Host header.
  const call = async (path, headers = {}, body = undefined) => {
    const method = body === undefined ? 'GET' : 'POST';
    const sent = request(`${origin}/api/${path}`, { method, agent: false, headers: { authorization, ...headers } });
    const [response] = await once(sent.end(body), 'response');
    return { status: response.statusCode, ...(await json(response)) };
  };
  return { origin, port, authorization, call, post: (body) => call('messages', {}, JSON.stringify(body)) };
}

test('only its own page, with its own token, is answered', async () => {
  const store = sqliteStore();
  const { heard } = await roomWith(store, 'a');
  const { call, origin, port } = await serve(store);
  const post = JSON.stringify({ roomName: 'r', message: 'refused' });
  for (const [headers, status] of [
    [{ authorization: '' }, 401],
    [{ authorization: (await serve(store)).authorization }, 401],
    [{ host: `example.test:${port}` }, 403],
    [{ host: `localhost.example.test:${port}` }, 403],
    [{ origin: 'http://example.test' }, 403],
    [{ origin: 'http://127.0.0.1' }, 403],
    [{ origin: 'null' }, 403],
  ]) {
    expect(await call('overview', headers)).toEqual({ status, error: expect.any(String) });
    expect((await call('messages', headers, post)).status).toBe(status);
  }
  expect(await heard('a')).toEqual([]);
  expect((await call('overview', { origin })).status).toBe(200);
  expect((await call('overview', { host: 'localhost:9000', origin: 'http://localhost:9000' })).status).toBe(200);

  const page = await fetch(origin);
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(await page.text()).toContain('<title>agent-comms</title>');
});

test('a bad request is told why, and changes nothing', async () => {
  const store = sqliteStore();
  const { api } = await roomWith(store, 'a');
  const { call, post } = await serve(store);
  for (const [answer, status, reason] of [
    [call('nothing'), 404, 'There is no GET /api/nothing'],
    [call('messages?roomName=rr'), 404, 'Did you mean'],
    [call('messages?roomName=r&limit=5000'), 400, 'limit'],
    [call('messages?agentName=a'), 400, 'agentName'],
    [call('search?query=x&agentName=a'), 400, 'agentName'],
    [call('messages', {}, '{'), 400, 'must be JSON'],
    [call('messages', { 'content-length': 10 ** 7 }, ''), 400, 'at most'],
    [post({ roomName: 'r', message: 'x', agentName: 'a' }), 400, 'agentName'],
    [post({ roomName: 'r', message: 'x'.repeat(10_001) }), 400, '10000 characters'],
  ]) {
    expect(await answer).toEqual({ status, error: expect.stringContaining(reason) });
  }
  expect(await api.getRoomData('r')).toMatchObject({ messageCount: 0, userCount: 1 });
});

test('the longest message fits a post, with every character escaped', async () => {
  const store = sqliteStore();
  await roomWith(store);
  const { call } = await serve(store);
  const body = `{"roomName":"r","message":"${'\\ud83d\\ude00'.repeat(10_000)}"}`;
  expect((await call('messages', {}, body.padEnd(256 * 1024))).status).toBe(200);
  expect((await call('messages', { 'content-length': 256 * 1024 + 1 }, '')).status).toBe(400);
});

test('connections past the hundredth are closed', async () => {
  const { port, call } = await serve(sqliteStore());
  const open = range(100).map(() => connect(port, '127.0.0.1').on('error', () => {}));
  await Promise.all(open.map((socket) => once(socket, 'connect')));
  await expect(call('overview')).rejects.toThrow();
  await once(open[0].end().resume(), 'close');
  await eventually(async () => (await call('overview')).status).toBe(200);
});

test('the command names what keeps it from starting, and ends cleanly', async () => {
  const store = sqliteStore();
  const { link, ui } = await launchUi(store.launch([]).env);
  onTestFinished(() => void ui.kill());
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  expect((await store.cli('ui', '--port', new URL(link).port)).stderr).toContain('Leave out --port');
  expect(await store.cli('ui', '--agent', 'no good')).toMatchObject({ status: 2, stdout: '' });
  ui.kill('SIGINT');
  expect(await once(ui, 'exit')).toEqual([0, null]);
});

onBothDatabases((newStore) => {
  test('an overview is held until something changes, an expiry too', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a');
    await api.claim({ agentName: 'a', roomName: 'r', resources: ['src'] });
    const { call } = await serve(store);
    const first = await call('overview?roomName=r');
    expect(first.open).toMatchObject({ users: [{ name: 'a', status: 'online' }], claims: [{ resource: 'src' }] });

    const held = call(`overview?roomName=r&known=${first.version}`);
    const id = await say('a', `@me ${'🙂'.repeat(300)}`);
    // It is made of several reads, so it may show only a part of the change.
    expect((await held).version).not.toBe(first.version);
    const { rooms, version } = await call('overview?roomName=r');
    expect(rooms).toMatchObject([{ count: 1, mention: id, newest: { id, message: `@me ${'🙂'.repeat(196)}` } }]);

    const later = call(`overview?roomName=r&known=${version}`);
    await store.age(1_000_000);
    expect((await later).open.claims).toEqual([]);
  });

  test("reading under an agent's name takes neither its messages nor its name", async () => {
    const store = await newStore();
    const { api, say, heard } = await roomWith(store, 'a', 'b');
    await say('b', 'hello @a');
    await api.sendMessage({ agentName: 'b', to: 'a', message: 'hello again' });
    const { call } = await serve(store, 'a');
    expect((await call('overview?roomName=r')).direct).toMatchObject({ count: 1, newest: { agentName: 'b' } });
    expect(texts(await call('messages?roomName=r'))).toEqual(['hello @a']);
    expect(texts(await call('messages'))).toEqual(['hello again']);
    expect((await call('search?query=hello')).count).toBe(2);
    expect(await heard('a')).toEqual(['hello @a', 'hello again']);
  });

  test("others' private rooms and direct messages stay out of sight", async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b');
    await api.createRoom('hidden', undefined, { agentName: 'a', inviteOnly: true });
    await api.enterRoom('a', 'hidden');
    const inRoom = await say('a', 'secret @me', { roomName: 'hidden' });
    const direct = await say('a', 'secret', { to: 'b' });
    const { call, post } = await serve(store);
    expect(JSON.stringify(await call('overview?roomName=hidden'))).not.toMatch(/hidden|secret/);
    expect((await call('messages')).count).toBe(0);
    expect((await call('search?query=secret')).count).toBe(0);
    expect((await call('messages?roomName=hidden')).status).toBe(403);
    expect((await post({ roomName: 'hidden', message: 'x' })).status).toBe(403);
    for (const id of [inRoom, direct]) expect((await call(`messages?thread=${id}`)).status).toBe(400);

    await api.invite('a', 'hidden', ['me']);
    expect(texts(await call('search?query=secret'))).toEqual(['secret @me']);
  });

  test('a post is stored once, and its sender does not stay online to hide a stalemate', async () => {
    const store = await newStore();
    const { api, heard } = await roomWith(store, 'a', 'b');
    const { post } = await serve(store);
    const body = { roomName: 'r', message: 'go', clientMessageId: 'once' };
    expect(await post(body)).toMatchObject({ status: 200, roomName: 'r' });
    expect(await post(body)).toMatchObject({ duplicate: true });
    expect([await heard('a'), await heard('b')]).toEqual([['go'], ['go']]);
    await eventually(() => api.getUserStatus('r', 'me')).toBe('offline');

    api.waitForMessages({ agentName: 'a', timeout: 0 }).catch(() => {});
    await untilWaiting(api, 'a');
    expect((await api.waitForMessages({ agentName: 'b', timeout: 0.001 })).waitingAgents).toEqual(['a']);
  });
});
