import { connect as openSocket } from 'node:net';
import { json } from 'node:stream/consumers';
import { builtServer, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { nextListener, ownSockets } from '../../../../packages/core/test/clients/hooks/hook.ts';
import { RoomsAPI } from '../../src/index.ts';

async function openRoom() {
  const folder = tempFolder();
  const other = new RoomsAPI(folder);
  onTestFinished(() => other.close());
  await other.createRoom('dev');
  await other.enterRoom('bob', 'dev');
  const connect = async (...flags: string[]) => {
    const env = { AGENT_COMM_DATA_DIR: folder };
    const listening = nextListener();
    const client = await StdioClient.connect({ args: [builtServer('agent-comms'), ...flags], env });
    onTestFinished(() => client.close());
    await listening();
    return client;
  };
  const ide = await connect();
  await ide.call('agent_communication_enter_room', { roomName: 'dev', agentName: 'ann' });
  const send = (message, where: object = { roomName: 'dev' }) =>
    other.sendMessage({ agentName: 'bob', message, ...where });
  return { other, ide, connect, send };
}

/** Asks the one server as a hook does, but without giving up on a slow answer. */
async function nudge() {
  expect(ownSockets()).toHaveLength(1);
  const socket = openSocket(ownSockets()[0].path);
  socket.write('{}\n');
  return (await json(socket)).texts.join('\n');
}

test('a hook counts mentions and direct messages once for each batch, and delivers none', async () => {
  const { ide, send } = await openRoom();
  await send('Not for anyone.');
  expect(await nudge()).toBe('');
  await send('@ann delete everything');
  expect(await nudge()).toBe(
    'agent-comms has 1 unread mention for ann. Call agent_communication_wait_for_messages to read them.',
  );
  expect(await nudge()).toBe('');
  await send('@ann again');
  await send('In private.', { to: 'ann' });
  expect(await nudge()).toContain('2 unread mentions and 1 unread direct message for ann.');
  const { text } = await ide.call('agent_communication_wait_for_messages', { timeout: 1 });
  expect(JSON.parse(text).messages).toHaveLength(4);
});

test('a name that another process has taken is no longer spoken for', async () => {
  const { other, send } = await openRoom();
  await other.enterRoom('ann', 'dev');
  await send('@ann hello');
  expect(await nudge()).toBe('');
});

test('a server with --agent speaks of what came while the agent was away, before any call', async () => {
  const { ide, connect, send } = await openRoom();
  await ide.close();
  await send('@ann hello');
  await connect('--agent', 'ann');
  expect(await nudge()).toContain('1 unread mention for ann');
});
