import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtServer, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { finished, setUp } from '../stage/for-tests.ts';
import { analysis } from '../stage/script.ts';

async function connect(launch) {
  const client = await StdioClient.connect(launch);
  onTestFinished(async () => void (await client.close()));
  return client;
}

/** An IDE's agent, with an agent-comms of its own. */
async function ideAgent() {
  const env = { AGENTIC_ROOM: 'shop', AGENT_COMM_DATA_DIR: tempFolder() };
  const client = await connect({ args: [builtServer('agent-comms'), '--agent', 'ide'], env });
  const call = async (tool: string, args = {}) => {
    const { text, isError } = await client.call(`agent_communication_${tool}`, { roomName: 'shop', ...args });
    return isError ? { messages: [], error: text } : JSON.parse(text);
  };
  return { env, call, history: async () => (await call('get_messages', { limit: 100 })).messages.reverse() };
}

test('the agents enter with their roles, and one who waits for mentions hears of escalations and the end', async () => {
  const ide = await ideAgent();
  await ide.call('create_room');
  await ide.call('enter_room');
  const stage = await setUp({ parts: { issue: () => analysis({ priority: 'P0' }) } });
  const client = await connect(stage.launch([], ide.env));
  await client.call('agentic_run', { issue_number: 1 });

  const heard = [];
  while (heard.length < 2) heard.push(...(await ide.call('wait_for_messages', { mentionsOnly: true })).messages);
  expect(heard).toMatchObject([
    { message: expect.stringContaining('is escalated. P0 issue'), metadata: { event: 'escalated', rule: 'p0' } },
    {
      message: `@all example/shop#1 is ready for review: ${stage.github.pulls[0].html_url}`,
      metadata: { repository: 'example/shop', issue: 1, event: 'ended', state: 'published', passed: true },
    },
  ]);
  const { users } = await ide.call('list_room_users');
  expect(Object.fromEntries(users.map(({ name, profile }) => [name, profile?.role]))).toEqual({
    IssueAgent: 'triage',
    CoordinatorAgent: 'coordinator',
    CodeGenAgent: 'developer',
    ReviewAgent: 'reviewer',
    PRAgent: 'pull requests',
  });
  expect(await ide.history()).toContainEqual(
    expect.objectContaining({ agentName: 'ReviewAgent', message: 'example/shop#1 scores 100/100, passed' }),
  );
});

test('several processes make the room and post to it at once, and no post is lost or out of order', async () => {
  const ide = await ideAgent();
  const stage = await setUp();
  const issues = [1, ...['Two', 'Three'].map((title) => stage.github.as('reader').openIssue({ title }).number)];
  const clients = await Promise.all(issues.map(() => connect(stage.launch([], ide.env))));
  const round = () =>
    Promise.all(
      clients.map((client, index) =>
        finished(client, 'agentic_issue_analyze', { issue_number: issues[index], restart: true }),
      ),
    );
  await round();
  await round();

  await expect.poll(ide.history).toHaveLength(18);
  const posts = (await ide.history()).map(({ metadata }) => metadata);
  for (const number of issues) {
    const events = posts.filter(({ issue }) => issue === number).map(({ event }) => event);
    expect(events.join()).toBe('step-started,analysed,ended,step-started,analysed,ended');
  }
  await Promise.all(clients.map((client) => client.close()));
  const { users } = await ide.call('list_room_users');
  expect(users.flatMap(({ name, left }) => (left ? [] : name)).sort()).toEqual(['CoordinatorAgent', 'IssueAgent']);
});

test('a command posts its last word before it exits, a stop included', async () => {
  const ide = await ideAgent();
  const stage = await setUp();
  // The model fails only once agent-comms is up, which can take a busy machine longer than a command will wait.
  const isUp = () => expect.poll(ide.history).toHaveLength(1);
  stage.play({ issue: () => isUp().then(() => ({ error: 401 })) });
  const { status, stderr } = await stage.cli(['analyze', '1'], ide.env);
  expect(stderr).not.toContain('are lost');
  expect(status).toBe(1);
  expect((await ide.history()).at(-1).message).toBe('@all example/shop#1 has stopped (MODEL_ERROR)');
});

/** agent-comms, which in its first life dies as it is about to say that a message was stored. */
const DIES_ONCE = `import { existsSync, writeFileSync } from 'node:fs';
const mark = new URL('died', import.meta.url);
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (text, done) => {
  if (!text.includes('messageId') || existsSync(mark)) return write(text, done);
  writeFileSync(mark, '');
  process.kill(process.pid, 'SIGKILL');
};
await import(${JSON.stringify(builtServer('agent-comms'))});`;

test('a crash of agent-comms loses no post and repeats none', async () => {
  const ide = await ideAgent();
  const folder = tempFolder({ 'comms.mjs': DIES_ONCE });
  const stage = await setUp();
  const client = await connect(stage.launch([], { ...ide.env, AGENTIC_COMMS_PATH: join(folder, 'comms.mjs') }));
  await finished(client, 'agentic_issue_analyze', { issue_number: 1 });
  const events = async () => (await ide.history()).map(({ metadata }) => metadata.event);
  await expect.poll(events).toEqual(['step-started', 'analysed', 'ended']);
  expect(existsSync(join(folder, 'died'))).toBe(true);
});

const HANGS = `require('node:fs').writeFileSync(__dirname + '/seen', JSON.stringify({ pid: process.pid, env: process.env }));
process.on('SIGTERM', () => {});
setInterval(() => {}, 1000);`;

test.each([
  ['is missing', {}, /absent\.cjs, which does not exist/],
  ['crashes', { 'comms.cjs': 'process.exit(3)' }, /Connection closed/],
  ['hangs', { 'comms.cjs': HANGS }, /did not answer in time|timed out/],
])('a command succeeds, and warns once, when agent-comms %s', async (_, files, cause) => {
  const script = join(tempFolder(files), 'comms.cjs' in files ? 'comms.cjs' : 'absent.cjs');
  const stage = await setUp();
  const { status, stderr } = await stage.cli(['analyze', '1'], { AGENTIC_ROOM: 'shop', AGENTIC_COMMS_PATH: script });
  expect(status).toBe(0);
  expect(stderr.match(/^Posts to the room "shop" are lost: .*/gm)).toEqual([expect.stringMatching(cause)]);
});

test('a run ends while agent-comms still hangs, which holds no key and is ended with the server', async () => {
  const folder = tempFolder({ 'comms.cjs': HANGS });
  const stage = await setUp();
  const client = await connect(
    stage.launch([], { AGENTIC_ROOM: 'shop', AGENTIC_COMMS_PATH: join(folder, 'comms.cjs') }),
  );
  expect(await finished(client, 'agentic_issue_analyze', { issue_number: 1 })).toMatchObject({
    data: { priority: 'P2-中' },
  });
  await expect.poll(() => existsSync(join(folder, 'seen')) && readFileSync(join(folder, 'seen'), 'utf8')).toBeTruthy();
  const { pid, env } = JSON.parse(readFileSync(join(folder, 'seen'), 'utf8'));
  expect(Object.keys(env).filter((name) => /^(GITHUB|ANTHROPIC)_/.test(name))).toEqual([]);
  expect(process.kill(pid, 0)).toBe(true);
  await client.close();
  await expect
    .poll(() =>
      Promise.resolve()
        .then(() => process.kill(pid, 0))
        .catch(({ code }) => code),
    )
    .toBe('ESRCH');
});

test("a name that no room can have is reported with agent-comms' reason", async () => {
  const stage = await setUp();
  const client = await connect(stage.launch([], { AGENTIC_ROOM: 'my room' }));
  expect(await finished(client, 'agentic_issue_analyze', { issue_number: 1 })).toMatchObject({
    data: { priority: 'P2-中' },
  });
  await expect.poll(() => client.stderr).toMatch(/room-failed.*1 to 50 ASCII letters/);
});
