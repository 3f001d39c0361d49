import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot, runCli, tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { ValidationError } from '../../src/index.ts';
import { roomWith, sqliteStore } from '../databases.ts';

const long = (length) => 'x'.repeat(length);

test('input past a limit is refused by name, and input at it is taken', async () => {
  const { api, say } = await roomWith(sqliteStore(), 'a');
  const circular = {};
  circular.self = circular;
  for (const [attempt, field] of [
    ...['', 'a b', long(51), '@a', 'é', 7, undefined].map((name) => [() => api.createRoom(name), 'roomName']),
    [() => api.createRoom('s', long(201)), 'description'],
    [() => api.enterRoom('a\n', 'r'), 'agentName'],
    [() => api.enterRoom('a', 'r', { role: long(51) }), 'profile.role'],
    [() => api.enterRoom('a', 'r', { description: long(201) }), 'profile.description'],
    [() => api.enterRoom('a', 'r', { capabilities: Array(21).fill('x') }), 'profile.capabilities'],
    [() => api.enterRoom('a', 'r', { capabilities: [long(51)] }), 'profile.capabilities.0'],
    ...['', long(10_001), '😀'.repeat(10_001), 'a\0', '\ud800'].map((text) => [() => say('a', text), 'message']),
    ...[[], new Date(), circular, { n: 1n }, { text: long(10_000) }].map((metadata) => [
      () => say('a', 'x', { metadata }),
      'metadata',
    ]),
    [() => api.getMessages({ roomName: 'r', limit: 1001 }), 'limit'],
    [() => api.waitForMessages({ agentName: 'a', timeout: 301 }), 'timeout'],
    [() => api.getUnread(''), 'agentName'],
  ]) {
    const error = await attempt().catch((thrown) => thrown);
    expect(error, field).toBeInstanceOf(ValidationError);
    expect(error.message).toContain(`"${field}"`);
  }
  await api.createRoom(long(50), long(200));
  await api.enterRoom(long(50), long(50), {
    role: long(50),
    description: long(200),
    capabilities: Array(20).fill(long(50)),
  });
  expect(await api.getRoomCount()).toBe(2);
});

test('the built package type-checks and runs by itself, on the default folder', async () => {
  const app = join(repositoryRoot, 'apps/agent-comms');
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: [] };
  const project = tempFolder({
    'tsconfig.json': { compilerOptions, files: ['main.mts'] },
    'main.mts': `
      import { type IRoomsAPI, RoomNotFoundError, RoomsAPI, ValidationError } from '@troika-mcp/agent-comms';
      const api: IRoomsAPI = new RoomsAPI();
      await api.createRoom('r');
      await api.enterRoom('a', 'r');
      // @ts-expect-error
      await api.createRoom(1).catch((error: unknown) => error instanceof ValidationError && console.log(error.code));
      await api.getRoomUsers('s').catch((error: unknown) => error instanceof RoomNotFoundError && console.log(error.name));`,
  });
  const installed = join(project, 'node_modules/@troika-mcp/agent-comms');
  for (const name of ['package.json', 'dist']) cpSync(join(app, name), join(installed, name), { recursive: true });
  symlinkSync(join(app, 'node_modules/better-sqlite3'), join(project, 'node_modules/better-sqlite3'));
  const tsc = join(repositoryRoot, 'node_modules/typescript/bin/tsc');
  expect(await runCli({ args: [tsc], cwd: project })).toMatchObject({ status: 0, stdout: '' });
  const run = await runCli({ args: ['main.mjs'], cwd: project, env: { HOME: project, AGENT_COMM_DATA_DIR: '' } });
  expect(run).toEqual({ status: 0, stdout: 'VALIDATION_ERROR\nRoomNotFoundError\n', stderr: '' });
  expect(existsSync(join(project, '.agent-communication-mcp/agent-comms.db'))).toBe(true);
});
