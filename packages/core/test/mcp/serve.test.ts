import { spawn, spawnSync } from 'node:child_process';
import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { connectRealClient, runCli, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { bundleScript } from '@troika-mcp/testkit/bench';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MESSAGE_LIMIT } from '../../src/validation/index.ts';

const script = bundleScript(fileURLToPath(new URL('fixture-server.ts', import.meta.url)));
const workspace = tempFolder();

async function connect(launch = {}) {
  const client = await StdioClient.connect({ args: [script], cwd: workspace, ...launch });
  onTestFinished(() => client.kill());
  return client;
}

const eventsOf = async (client) => JSON.parse((await client.call('events')).text);

describe('calls', () => {
  test.each(['sdk', 'client'])('the official %s library lists and calls', async (library) => {
    const client = await connectRealClient({ args: [script], cwd: workspace }, library);
    expect(await client.toolNames()).toContain('show');
    expect(await client.call('show', { roomName: 'a' })).toEqual({
      text: '{"roomName":"a","limit":3}',
      isError: false,
    });
    await client.close();
  });

  test('null means absent, and wait_for_previous is dropped', async () => {
    const reply = await (await connect()).call('show', { roomName: 'a', limit: null, wait_for_previous: true });
    expect(JSON.parse(reply.text)).toEqual({ roomName: 'a', limit: 3 });
  });

  test.each([
    ['show', { room_name: 'a' }, 'VALIDATION_ERROR: show has no argument "room_name". Did you mean "roomName"?'],
    ['show', {}, 'VALIDATION_ERROR: "roomName" is required.'],
    ['show', { roomName: 'a', limit: 'x' }, 'VALIDATION_ERROR: "limit": expected number, received string.'],
    ['show', [], 'VALIDATION_ERROR: The arguments of show must be an object.'],
    ['shwo', {}, 'UNKNOWN_TOOL: There is no tool "shwo". Did you mean "show"?'],
    ['refuse', {}, 'NOT_TODAY: It is closed. Come back tomorrow.'],
    ['crash', {}, "INTERNAL_ERROR: Cannot read properties of null (reading 'boom')"],
  ])('%s %j fails as a result, not as a protocol error', async (name, args, text) => {
    expect(await (await connect()).call(name, args)).toEqual({ text, isError: true });
  });

  test('an overlong reply is cut, unless it must stay whole', async () => {
    const client = await connect();
    expect((await client.call('ramble', { whole: false })).text).toMatch(/^x{7999}…\n\[Cut from 50000 characters/);
    expect((await client.call('ramble', { whole: true })).text).toHaveLength(50_000);
  });

  test('progress needs a token, and ends with the reply', async () => {
    const client = await connect();
    await client.call('take');
    await client.call('take', {}, 'mine');
    await delay(100);
    await client.call('events');
    expect(client.notifications.map(({ params }) => params)).toEqual([
      { progressToken: 'mine', progress: 1, message: 'during' },
    ]);
  });

  test('a cancelled call gets no reply and delivers nothing', async () => {
    const client = await connect();
    void client.call('take', { ms: 60_000 });
    client.cancel(client.lastId);
    await expect.poll(() => eventsOf(client)).toEqual(['lost']);
    expect(client.notifications).toEqual([]);
  });

  test('a cancellation that crosses the reply takes the delivery back, once', async () => {
    const client = await connect();
    await client.call('take');
    client.cancel(client.lastId);
    client.cancel(client.lastId);
    await expect.poll(() => eventsOf(client)).toEqual(['delivered', 'lost']);
  });

  test('malformed and oversized lines end nothing', async () => {
    const client = await connect();
    const lines = ['{oops', '', '[]', 'null', '{"id":"x","method":"tools/call","params":null}', '{"method":7}'];
    client.process.stdin.write(`${lines.join('\r\n')}\n${'x'.repeat(MESSAGE_LIMIT + 1)}\n`);
    expect((await client.call('where')).text).toBe(workspace);
    const codes = client.notifications.map(({ error }) => error.code);
    expect(codes).toEqual([-32700, -32600, -32600, -32602, -32600, -32600]);
  });

  test.each([
    [{ jsonrpc: undefined, method: 'ping' }, -32600],
    [{}, -32600],
    [{ method: 'tools/list', params: 7 }, -32600],
    [{ method: 'ping', stray: 1 }, -32600],
    [{ method: 'nothing' }, -32601],
    [{ method: 'tools/call' }, -32602],
    [{ method: 'initialize', params: {} }, -32602],
    [{ method: 'tools/list', params: { cursor: 5 } }, -32602],
    [{ method: 'logging/setLevel', params: { level: 'loud' } }, -32602],
  ])('the request %j is answered with %d under its id', async (request, code) => {
    const client = await connect();
    client.send({ id: 'bad', ...request });
    await expect.poll(() => client.notifications).toMatchObject([{ id: 'bad', error: { code } }]);
  });

  test('an oversized call is refused under its id, wherever the client writes that', async () => {
    const args = { id: 99, roomName: 'x'.repeat(MESSAGE_LIMIT + 200_000) };
    const idLast = await connectRealClient({ args: [script], cwd: workspace });
    onTestFinished(() => idLast.close());
    for (const client of [await connect(), idLast]) {
      await expect(client.call('show', args)).rejects.toThrow('A message may hold at most');
    }
  });

  test('a message of millions of items is refused under its id, in little memory', async () => {
    const client = await StdioClient.connect({ args: ['--max-old-space-size=96', script], cwd: workspace });
    onTestFinished(() => client.close());
    const half = MESSAGE_LIMIT / 2 - 100;
    for (const value of ['['.repeat(half) + ']'.repeat(half), `[${'{},'.repeat(half / 2)}0]`]) {
      client.process.stdin.write(`{"id":"big","method":"tools/call","params":{"arguments":${value}}}\n`);
    }
    await expect(client.call('show', { roomName: Array(199_000).fill(1) })).resolves.toMatchObject({
      text: expect.stringContaining('VALIDATION_ERROR'),
    });
    const refusal = { id: 'big', error: { message: expect.stringContaining('at most 200000 items') } };
    expect(client.notifications).toMatchObject([refusal, refusal]);
  });

  test("a call never gets another's reply through a repeated id", async () => {
    const client = await connect();
    const call = (name, args) => client.send({ id: 'same', method: 'tools/call', params: { name, arguments: args } });
    call('take', { ms: 60_000 });
    call('where');
    client.cancel('same');
    call('show', { roomName: 'a' });
    await expect
      .poll(() => client.notifications.map(({ error, result }) => error?.code ?? result.content[0].text))
      .toEqual([-32600, '{"roomName":"a","limit":3}']);
  });
});

describe('the workspace', () => {
  const home = tempFolder();

  test('is --root, else CLAUDE_PROJECT_DIR, else the current folder', async () => {
    const [root, project] = [tempFolder(), tempFolder()];
    const env = { CLAUDE_PROJECT_DIR: project };
    expect((await (await connect({ args: [script, '--root', root], env })).call('where')).text).toBe(root);
    expect((await (await connect({ env })).call('where')).text).toBe(project);
  });

  test.each([['/'], [home]])('is never / or the home folder', async (cwd) => {
    const reply = await (await connect({ cwd, env: { HOME: home } })).call('where');
    expect(reply).toEqual({ text: expect.stringMatching(/^NO_WORKSPACE.*--root/), isError: true });
  });

  test("is then the client's first root", async () => {
    const server = spawn(process.execPath, [script], { cwd: '/' });
    onTestFinished(() => server.kill());
    const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    const clientInfo = { name: 'test', version: '0' };
    send({
      id: 'a',
      method: 'initialize',
      params: { protocolVersion: '2025-06-18', capabilities: { roots: {} }, clientInfo },
    });
    const answers = {};
    createInterface({ input: server.stdout }).on('line', (line) => {
      const { id, method, result } = JSON.parse(line);
      answers[id] = result;
      if (id === 'a') send({ id: 'b', method: 'tools/call', params: { name: 'where' } });
      if (method === 'roots/list') send({ id, result: { roots: [{ uri: pathToFileURL(workspace).href }] } });
    });
    await expect.poll(() => answers.b?.content[0].text).toBe(workspace);
  });
});

describe('shutdown', () => {
  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s ends it cleanly', async (signal) => {
    expect(await (await connect()).kill(signal)).toBe(0);
  });

  test('the end of input answers an open call and ends it', async () => {
    const client = await connect();
    const open = client.call('take', { ms: 600_000 });
    expect(await client.close()).toBe(0);
    expect((await open).text).toMatch(/^CANCELLED/);
  });
});

describe('the command line', () => {
  const cli = (...args) => runCli({ args: [script, ...args], cwd: workspace });

  test('has --version, --help, list and help for a tool', async () => {
    expect((await cli('--version')).stdout).toBe('1.2.3\n');
    expect((await cli('--help')).stdout).toMatch(/--max-wait[\s\S]*list[\s\S]*call/);
    expect((await cli('list')).stdout).toMatch(/^show +The show tool\.\nwhere/);
    expect((await cli('call', 'show', '--help')).stdout).toMatch(/--limit <integer> +How many \(1 to 9; default 3\)/);
    expect((await cli('list', '--markdown')).stdout).toContain(
      '| `roomName` | string, required | (at most 50 characters) |',
    );
  });

  test('takes arguments as flags, JSON or both', async () => {
    const words = [
      '{"limit":2}',
      '--room-name=-a',
      '--loud',
      '--tags',
      '1',
      '--tags',
      '{b',
      '--profile',
      '{"role":"r"}',
    ];
    const { stdout, status } = await cli('call', 'show', ...words);
    expect(JSON.parse(stdout)).toEqual({
      limit: 2,
      roomName: '-a',
      loud: true,
      tags: ['1', '{b'],
      profile: { role: 'r' },
    });
    expect(status).toBe(0);
  });

  test.runIf(process.platform === 'linux').each(['list', 'call where'])('%s fails when its output is lost', (words) => {
    const options = { cwd: workspace, stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'], encoding: 'utf8' };
    const { status, stderr } = spawnSync(process.execPath, [script, ...words.split(' ')], options);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^The output could not be written: ENOSPC/)]);
  });

  test('does not take a flag that the tool has too', async () => {
    expect((await cli('call', 'show', '--roomName', 'a', '--root', '.')).stderr).toMatch(/Both fixture and show/);
    expect(JSON.parse((await cli('call', 'show', '--roomName', 'a', '--', '--root', 'x')).stdout).root).toBe('x');
  });

  test.each([
    [['call', 'refuse'], 1],
    [['call', 'show'], 2],
    [['call', 'nothing'], 2],
    [['call', 'show', '--roomName'], 2],
    [['call', 'show', 'stray'], 2],
    [['call', 'show', '{bad'], 2],
    [['--max-wait', 'soon'], 2],
    [['lsit'], 2],
  ])('%j exits with %d', async (args, status) => {
    expect((await cli(...args)).status).toBe(status);
  });
});
