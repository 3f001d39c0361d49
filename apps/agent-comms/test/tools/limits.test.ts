import { spawnSync } from 'node:child_process';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { runCli, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { range, sqliteStore, texts } from '../databases.ts';

// The limits that docs/agent-comms.md states, on the built program with little memory.

function capped(store, ...args) {
  const launch = store.launch(args);
  return { ...launch, args: ['--max-old-space-size=128', ...launch.args] };
}

const r = { roomName: 'r' };
const wide = (count) => '😀'.repeat(count);
const filled = (chars) => ({ k: 'x'.repeat(chars - '{"k":""}'.length) });
const nested = (levels) => `${'{"k":'.repeat(levels)}1${'}'.repeat(levels)}`;
const names = (count) => range(count).map((n) => `n${n}`);
const profile = (fields) => ({ ...r, profile: fields });
const sending = (fields) => ({ ...r, message: 'x', ...fields });

/** The tool, its limit, a size far beyond it, and the arguments for a size. */
const CALLS = [
  ['create_room', 50, 1e6, (n) => ({ roomName: 'x'.repeat(n) })],
  ['list_rooms', 50, 1e6, (n) => ({ agentName: 'x'.repeat(n) })],
  ['create_room', 200, 1e6, (n) => ({ roomName: 'described', description: wide(n) })],
  ['send_message', 10_000, 1e6, (n) => sending({ message: wide(n) })],
  ['send_message', 10_000, 1e6, (n) => sending({ metadata: filled(n) })],
  ['send_message', 32, 1000, (n) => sending({ metadata: JSON.parse(nested(n)) })],
  ['send_message', 200, 1e6, (n) => sending({ clientMessageId: wide(n) })],
  ['enter_room', 50, 1e6, (n) => profile({ role: wide(n) })],
  ['enter_room', 200, 1e6, (n) => profile({ description: wide(n) })],
  ['enter_room', 50, 1e6, (n) => profile({ capabilities: [wide(n)] })],
  ['enter_room', 20, 190_000, (n) => profile({ capabilities: Array(n).fill(n > 21 ? 0 : 'x') })],
  ['enter_room', 10_000, 1e6, (n) => profile({ metadata: filled(n) })],
  ['invite', 100, 190_000, (n) => ({ ...r, invitees: n > 101 ? Array(n).fill('') : names(n) })],
  ['claim', 100, 190_000, (n) => ({ ...r, resources: n > 101 ? Array(n).fill('') : names(n) })],
  ['release', 100, 1e5, (n) => ({ ...r, resources: names(n) })],
  ['claim', 500, 1e6, (n) => ({ ...r, resources: [wide(n)] })],
  ['claim', 200, 1e6, (n) => ({ ...r, resources: ['x'], note: wide(n) })],
  ['claim', 86_400, 1e15, (ttl) => ({ ...r, resources: ['x'], ttl })],
  ['search_messages', 500, 1e6, (n) => ({ query: wide(n) })],
  ['get_messages', 1000, 1e15, (limit) => ({ ...r, limit })],
  ['wait_for_messages', 300, 1e15, (timeout) => ({ timeout })],
];

test('each limit of a call lets its full size through, and refuses more', async () => {
  const store = sqliteStore();
  const api = store.api();
  await api.createRoom('r', undefined, { inviteOnly: true, agentName: 'a' });
  await api.enterRoom('a', 'r');
  await api.sendMessage({ agentName: 'b', to: 'a', message: 'ends the wait' });
  const server = await StdioClient.connect(capped(store, '--agent', 'a'));
  onTestFinished(async () => void (await server.kill()));
  for (const [suffix, most, far, argsFor] of CALLS) {
    const call = (size) => server.call(`agent_communication_${suffix}`, argsFor(size));
    const refused = (text) => ({ isError: true, text: expect.stringMatching(`^VALIDATION_ERROR.*${text}`) });
    expect(await call(most + 1), `${argsFor}`).toEqual(refused(most));
    expect(await call(far), `${argsFor}`).toEqual(refused(''));
    expect(await call(most), `${argsFor}`).toMatchObject({ isError: false });
  }
});

test('a piped message that never ends is refused', async () => {
  const store = sqliteStore();
  await store.api().createRoom('r');
  const { args, env } = capped(store, 'send', 'r', '-');
  const run = (options) => spawnSync(process.execPath, args, { env, encoding: 'utf8', ...options });
  expect(run({ stdio: [openSync('/dev/zero', 'r')] }).stderr).toMatch(/^VALIDATION_ERROR.*10000/);
  expect(run({ input: `\uFEFF${wide(10_000)}\r\n` }).status).toBe(0);
});

test('an import names what is past its limits, and what it keeps can be read and moved again', async () => {
  const line = (message, metadata = '{}') =>
    `{"id":"id","agentName":"a","timestamp":"2025-01-01","message":${JSON.stringify(message)},"metadata":${metadata}}`;
  const longest = '\x01'.repeat(100_000);
  const ofBytes = (bytes) => `{"users":{},"rest":[${'{},'.repeat(bytes / 3 - 9)}0]}`.padEnd(bytes);
  const folder = tempFolder({
    'rooms/r/presence.json': ofBytes(3_000_000),
    'rooms/s/presence.json': ofBytes(3_000_003),
    'rooms/r/messages.jsonl': [
      line(longest, JSON.stringify({ k: '"'.repeat(49_996) })),
      line('deepest', nested(100)),
      line('widest').padStart(1_000_000),
      line(`${longest}x`),
      line('x', JSON.stringify(filled(100_001))),
      line('x', nested(101)),
      line('x', nested(100_000)),
      line('x', `{"k":[${'{},'.repeat(5_000_000)}0]}`),
    ].join('\n'),
  });
  const [store, copy, file] = [sqliteStore(), sqliteStore(), join(tempFolder(), 'export')];
  const { stdout, stderr } = await runCli(capped(store, 'import', folder));
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringContaining('past the limits, on line 4, 5, 6, 7, 8.'),
    expect.stringMatching(/s.presence.json.*more than 3000000 bytes/),
  ]);
  expect(stdout).toContain('3 messages');
  await runCli(capped(store, 'export', file));
  await runCli(capped(copy, 'import', file));
  expect(texts(await copy.api().getMessages(r))).toEqual(['widest', 'deepest', longest]);
});
