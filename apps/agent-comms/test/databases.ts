import { join } from 'node:path';
import { invoke } from '@troika-mcp/core/mcp';
import { builtServer, runCli, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { Cluster, postgresAvailable } from '@troika-mcp/testkit/postgres';
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from 'vitest';
import { RoomsAPI } from '../src/index.ts';
import { openService } from '../src/service.ts';
import { Database } from '../src/storage/database.ts';

/** One store, and the ways to reach it. All that a test opens is closed when it ends. */
export function storeAt(folder: string, databaseUrl?: string) {
  const env = { AGENT_COMM_DATA_DIR: folder, AGENT_COMM_DATABASE_URL: databaseUrl };
  const launch = (args) => ({ args: [builtServer('agent-comms'), ...args], env, cwd: folder });
  const closeLater = (opened) => {
    onTestFinished(() => opened.close());
    return opened;
  };
  return {
    folder,
    file: join(folder, 'agent-comms.db'),
    databaseUrl,
    launch,
    /** Each instance stands for a process of its own. */
    api: (options = {}): RoomsAPI => closeLater(new RoomsAPI(folder, { databaseUrl, ...options })),
    cli: (...args) => runCli(launch(args)),
    server: async (...args) => withTools(await StdioClient.connect(launch(args))),
    /** The same tools in this process, where coverage can see them. */
    service: (agent?: string) => {
      vi.stubEnv('AGENT_COMM_DATA_DIR', folder);
      vi.stubEnv('AGENT_COMM_DATABASE_URL', databaseUrl);
      const { tools } = closeLater(openService({ via: 'cli', flags: { agent }, workspace: folder }));
      vi.unstubAllEnvs();
      return { use: toolUser((name, args) => callHere(tools, name, args)) };
    },
    /** Moves leases and claims into the past, as if that much time had gone by with no heartbeat. */
    age: (ms) =>
      closeLater(new Database(folder, databaseUrl)).write(async ({ db }) => {
        await db
          .updateTable('agents')
          .set((eb) => ({ seen_at: eb('seen_at', '-', ms) }))
          .execute();
        await db
          .updateTable('claims')
          .set((eb) => ({ expires_at: eb('expires_at', '-', ms) }))
          .execute();
      }),
  };
}

/** Makes `use`, which gives a tool's parsed result or throws its error text. */
const toolUser =
  (call) =>
  async (suffix, args = {}) => {
    const { text, isError } = await call(`agent_communication_${suffix}`, args);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  };

function withTools(client: StdioClient) {
  onTestFinished(async () => void (await client.kill()));
  return Object.assign(client, { use: toolUser((name, args) => client.call(name, args)) });
}

async function callHere(tools, name, args) {
  const delivered = [];
  const onDelivered = (action) => delivered.push(action);
  const { signal } = new AbortController();
  const reply = await invoke(tools, name, args, {
    via: 'mcp',
    signal,
    maxWaitMs: Infinity,
    onDelivered,
    onLost() {},
    progress() {},
  });
  for (const action of delivered) await action();
  return reply;
}

export type TestStore = ReturnType<typeof storeAt>;

export const sqliteStore = (files = {}) => storeAt(tempFolder(files));

export function onPostgres(suite: (newStore: () => Promise<TestStore>, cluster: () => Cluster) => void) {
  describe.skipIf(!postgresAvailable('agent-comms tests on PostgreSQL'))('on PostgreSQL', () => {
    let cluster: Cluster;
    beforeAll(async () => {
      cluster = await Cluster.start();
    });
    afterAll(() => cluster.stop());
    suite(
      async () => storeAt(tempFolder(), await cluster.newDatabase()),
      () => cluster,
    );
  });
}

export function onBothDatabases(suite: (newStore: () => Promise<TestStore>) => void) {
  describe('on SQLite', () => suite(async () => sqliteStore()));
  onPostgres(suite);
}

/** A library instance with the agents in room `r`, and short ways to talk there. */
export async function roomWith(store: TestStore, ...agents: string[]) {
  const api = store.api();
  await api.createRoom('r');
  for (const agent of agents) await api.enterRoom(agent, 'r');
  return {
    api,
    say: async (agentName, message, more = {}) =>
      (await api.sendMessage({ agentName, roomName: 'r', message, ...more })).messageId,
    /** What a wait returns right now. */
    heard: async (agentName, more = {}) => texts(await api.waitForMessages({ agentName, ...AT_ONCE, ...more })),
  };
}

export const AT_ONCE = { timeout: 0.001 };

export const texts = ({ messages }) => messages.map(({ message }) => message);

export const range = (count) => Array.from({ length: count }, (_, index) => index);

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

export const untilWaiting = (api: RoomsAPI, ...agents: string[]) =>
  eventually(async () =>
    (await api.getRoomUsers('r')).users.filter((user) => user.waiting).map((user) => user.name),
  ).toEqual(agents);
