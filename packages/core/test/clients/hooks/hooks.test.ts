import { existsSync } from 'node:fs';
import { StdioClient, tempFolder, writeFiles } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { fromProcessList, isGoBetween } from '../../../src/clients/hooks/client-process.ts';
import { newUser, RUNNER } from '../user.ts';
import { HOOK, nextListener, ownSockets, runHook, SILENCE, STOP } from './hook.ts';

const NUDGE = 'cli-runner has 1 finished job that you have not seen. Call its status tool for the results.';
const PATIENCE = { timeout: 30_000 };
/** Starts its arguments as a child that shares its standard streams, as npx and the version managers do. */
const PASS_ON = 'require("child_process").spawnSync(process.execPath, process.argv.slice(1), { stdio: "inherit" })';
/** A client of its own: it gives the hook its own input. */
const OTHER_CLIENT = `const input = fs.readFileSync(0); process.stdout.write(child_process.execFileSync(process.execPath, [process.argv[1]], { input }))`;

/** A job that runs until the test lets it end. */
const GATE = {
  'gate.sh': 'until [ -s status ]; do sleep 0.02; done; code=$(cat status); rm status; exit $code',
  'tools/gate.json': {
    name: 'gate',
    description: 'Waits',
    command: 'sh gate.sh',
    subcommand: [{ name: 'default', description: 'Waits.' }],
  },
};

async function startServer(before: string[] = []) {
  const cwd = tempFolder(GATE);
  const listening = nextListener();
  const client = await StdioClient.connect({ args: [...before, RUNNER, '--tools-dir', 'tools'], cwd });
  onTestFinished(() => client.close());
  const finishJob = async (status = '0') => {
    const ended = () => client.notifications.filter(({ method }) => method === 'notifications/message').length;
    const earlier = ended();
    expect((await client.call('gate')).text).toContain('still running');
    writeFiles(cwd, { status });
    await expect.poll(ended, PATIENCE).toBe(earlier + 1);
    await listening();
  };
  return { client, cwd, finishJob };
}

const said = async (...args: Parameters<typeof runHook>) => JSON.parse((await runHook(...args)).stdout);

test('each client is told in its own words, once for each batch, and the result is still delivered', async () => {
  const { client, finishJob } = await startServer();
  expect(await runHook(STOP)).toEqual(SILENCE);
  const context = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: NUDGE } });
  for (const [event, output] of Object.entries({
    Stop: { decision: 'block', reason: NUDGE },
    stop: { followup_message: NUDGE },
    PostToolUse: context('PostToolUse'),
    AfterTool: context('AfterTool'),
    postToolUse: { additional_context: NUDGE },
  })) {
    await finishJob();
    expect(await said({ hook_event_name: event })).toEqual(output);
    expect(await runHook(STOP)).toEqual(SILENCE);
    expect((await client.call('status')).text).toContain('Finished in the background');
  }
});

test('a result that a reply has carried is no news, and a failure is counted', async () => {
  const { client, finishJob } = await startServer();
  await finishJob();
  await client.call('status');
  expect(await runHook(STOP)).toEqual(SILENCE);
  await finishJob('3');
  expect((await said(STOP)).reason).toContain('1 finished job (1 did not succeed)');
});

test('news is kept, not spent, at moments to keep quiet, and then goes to one of many hooks', async () => {
  const { cwd, finishJob } = await startServer();
  await finishJob();
  for (const input of [
    { ...STOP, stop_hook_active: true },
    { hook_event_name: 'stop', loop_count: 1 },
    { hook_event_name: 'stop', status: 'aborted' },
    { hook_event_name: 'stop', workspace_roots: [tempFolder()] },
    { hook_event_name: 'PostToolUse', agent_id: 'explorer' },
    { hook_event_name: 'constructor' },
  ]) {
    expect(await runHook(input)).toEqual(SILENCE);
  }
  const hooks = await Promise.all([1, 2, 3, 4].map(() => runHook({ hook_event_name: 'stop', workspace_roots: [cwd] })));
  expect(hooks.filter(({ stdout }) => stdout !== '')).toHaveLength(1);
});

test('a turn that a hook has prolonged ends, also when Gemini CLI does not say that it was', async () => {
  const { finishJob } = await startServer();
  const end = { hook_event_name: 'AfterAgent', stop_hook_active: false };
  await finishJob();
  expect(await said(end)).toEqual({ decision: 'deny', reason: NUDGE });
  await finishJob();
  expect(await runHook(end)).toEqual(SILENCE);
  expect((await said(end)).reason).toBe(NUDGE);
  expect(await runHook({ ...end, stop_hook_active: true })).toEqual(SILENCE);
});

test("of the conversations in one Codex process, only the server's own is told", async () => {
  const { client, finishJob } = await startServer();
  // Some readers of lines would end one at this character.
  const mine = 'mi\u2028ne';
  await client.request('tools/call', { name: 'status', _meta: { threadId: mine } });
  await finishJob();
  expect(await runHook({ ...STOP, session_id: 'other' })).toEqual(SILENCE);
  expect((await said({ ...STOP, session_id: mine })).reason).toBe(NUDGE);
});

test('a hook hears its own client through shells and launchers, and not a client that started its client', async () => {
  const { finishJob } = await startServer(process.platform === 'linux' ? ['-e', PASS_ON] : []);
  await finishJob();
  expect(await runHook(STOP, [process.execPath, '-e', OTHER_CLIENT, HOOK])).toEqual(SILENCE);
  expect((await said(STOP, ['sh', '-c', 'cat | "$0" "$1"; true', process.execPath, HOOK])).reason).toBe(NUDGE);
});

test('the installed command works from a home folder with a quote in its name', async () => {
  const user = newUser();
  await user.init('--client codex --hooks', { more: { HOME: `${user.home}/it's "mine"` } });
  const { command } = user.read('.codex/hooks.json').hooks.Stop[0].hooks[0];
  await (await startServer()).finishJob();
  expect((await said(STOP, ['/bin/sh', '-c', command], { PATH: '' })).reason).toBe(NUDGE);
});

test('the idle hook waits only in a terminal, gives way to a later one, and wakes on news', async () => {
  const { client, finishJob } = await startServer();
  await finishJob();
  await client.call('status');
  const idle = (CLAUDE_CODE_ENTRYPOINT) =>
    runHook(STOP, [process.execPath, HOOK, '--idle'], { CLAUDE_CODE_ENTRYPOINT });
  expect(await idle('sdk-cli')).toEqual(SILENCE);
  const waiters = [idle('cli'), idle('cli')];
  expect(await Promise.race(waiters)).toEqual(SILENCE);
  await finishJob();
  expect(await Promise.all(waiters)).toContainEqual({ status: 2, stdout: '', stderr: NUDGE });
});

test('a stuck or killed server and broken input never disturb the agent, and no socket is left', async () => {
  const { client, finishJob } = await startServer();
  await finishJob();
  client.process.kill('SIGSTOP');
  expect(await runHook(STOP)).toEqual(SILENCE);
  client.process.kill('SIGCONT');
  await client.request('ping');
  expect((await said(STOP)).reason).toBe(NUDGE);
  await client.kill();
  expect(await runHook(STOP)).toEqual(SILENCE);
  expect(await runHook('{')).toMatchObject({ status: 0, stdout: '' });

  const next = await startServer();
  await next.finishJob();
  const [socket, ...others] = ownSockets();
  await next.client.close();
  expect([socket.server, others, existsSync(socket.path)]).toEqual([next.client.process.pid, [], false]);
});

test.each([
  ['/bin/zsh -lc hook', true],
  ['-bash', true],
  ['cmd.exe C:\\Windows\\system32\\cmd.exe /c npx', true],
  ['npm exec @troika-mcp/cli-runner', true],
  ['/usr/bin/node /usr/lib/node_modules/npm/bin/npx-cli.js --yes', true],
  ['Cursor Helper (Plugin): extension-host', true],
  ['/usr/share/cursor/cursor --type=utility --lang=en', true],
  ['claude --print run npx in bash', false],
  ['claude rename the Helper class', false],
  ['node /usr/bin/gemini -p fix ./bin/npm', false],
  ['/opt/codex exec', false],
  ['/usr/bin/ssh host', false],
])('by its command line alone, %s is a go-between: %s', (command, expected) => {
  expect(isGoBetween({ parent: 2, command })).toBe(expected);
});

test('where there is no /proc, ps tells of a process', () => {
  expect(fromProcessList(process.pid)).toEqual({ parent: process.ppid, command: expect.stringContaining('node') });
});
