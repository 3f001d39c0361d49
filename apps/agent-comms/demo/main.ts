// Two agents, each with a server process of its own, split a task through one room.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { builtServer, StdioClient, tempFolder } from '@troika-mcp/testkit';

const folder = tempFolder();
const room = { roomName: 'checkout' };
const clients: StdioClient[] = [];

async function agent(name: string): Promise<(tool: string, args: object, expected?: RegExp) => Promise<void>> {
  const env = { AGENT_COMM_DATA_DIR: folder, AGENT_COMM_DATABASE_URL: '' };
  const client = await StdioClient.connect({ args: [builtServer('agent-comms'), '--agent', name], env });
  clients.push(client);
  return async (tool, args, expected = /"success":true/) => {
    const { text } = await client.call(`agent_communication_${tool}`, args);
    console.log(`${name}: ${tool} ${JSON.stringify(args)}\n  ${text}`);
    assert.match(text, expected);
  };
}

try {
  console.log('\n## agent-comms\n');
  const [backend, frontend] = await Promise.all([agent('backend'), agent('frontend')]);
  await backend('create_room', room);
  await backend('enter_room', room);
  await frontend('enter_room', room);

  console.log('\nA claim keeps two agents out of one file.');
  await backend('claim', { ...room, resources: ['src/api'], note: 'PAY-358' });
  await frontend('claim', { ...room, resources: ['src/api/cart.ts'] }, /^CLAIM_CONFLICT/);

  console.log('\nA wait in one process is woken by a send in the other.');
  const waiting = frontend('wait_for_messages', {}, /PAY-358 is done/);
  await backend('release', room);
  await backend('send_message', { ...room, message: '@frontend PAY-358 is done, and src/api is yours.' });
  await waiting;
  await frontend('claim', { ...room, resources: ['src/api/cart.ts'] });
} finally {
  await Promise.all(clients.map((client) => client.close()));
  rmSync(folder, { recursive: true });
}
