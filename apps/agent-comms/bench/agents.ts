import { join } from 'node:path';
import { builtServer, runCli, StdioClient } from '@troika-mcp/testkit';
import { bundleScript } from '@troika-mcp/testkit/bench';

export const ROOM = { roomName: 'bench' };

export type Place = { AGENT_COMM_DATA_DIR: string; AGENT_COMM_DATABASE_URL?: string };

/** A tool's parsed result. A failed call ends the benchmark. */
export async function use(
  client: StdioClient,
  suffix: string,
  args: object = {},
): Promise<{ messages: unknown[]; messageId: string }> {
  const { text, isError } = await client.call(`agent_communication_${suffix}`, args);
  if (isError) throw new Error(text);
  return JSON.parse(text);
}

export const launchIn = (place: Place, ...args: string[]): { args: string[]; env: NodeJS.ProcessEnv } => ({
  args: [builtServer('agent-comms'), ...args],
  env: { AGENT_COMM_DATABASE_URL: '', ...place },
});

export async function command(place: Place, ...args: string[]): Promise<void> {
  const { status, stderr } = await runCli(launchIn(place, ...args));
  if (status !== 0) throw new Error(stderr);
}

/** `count` agent-comms processes in the room. */
export async function ourAgents(place: Place, count: number): Promise<StdioClient[]> {
  const enter = async (index: number): Promise<StdioClient> => {
    const client = await StdioClient.connect(launchIn(place, '--agent', `agent-${index}`));
    if (index === 0) await client.call('agent_communication_create_room', ROOM);
    await use(client, 'enter_room', ROOM);
    return client;
  };
  const first = await enter(0);
  return [first, ...(await Promise.all(Array.from({ length: count - 1 }, (_, index) => enter(index + 1))))];
}

export async function bareAgents(place: Place, count: number): Promise<StdioClient[]> {
  const entry = join(import.meta.dirname, place.AGENT_COMM_DATABASE_URL ? 'bare-postgres.ts' : 'bare-sqlite.ts');
  const script = bundleScript(entry, ['better-sqlite3'], join(import.meta.dirname, '..'));
  const clients: StdioClient[] = [];
  // One at a time, since the bare servers have no safe migration.
  while (clients.length < count) clients.push(await StdioClient.connect({ args: [script], env: place }));
  return clients;
}

export const closeAll = (...groups: StdioClient[][]): Promise<unknown> =>
  Promise.all(groups.flat().map((client) => client.close()));
