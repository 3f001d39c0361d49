// What the hook costs when it has nothing to say, beside Node running an empty file.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { builtServer, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { alternate, ms, startReport, timed, times } from '@troika-mcp/testkit/bench';

const ROUNDS = 60;
const TARGET = 1.5;
const HOOK = join(builtServer('cli-runner'), '../troika-hook.cjs');

const folder = tempFolder({ 'empty.cjs': '' });
const env = {
  XDG_STATE_HOME: folder,
  XDG_CONFIG_HOME: folder,
  AGENT_COMM_DATA_DIR: folder,
  AGENT_COMM_DATABASE_URL: '',
};
const report = startReport('A hook with nothing to say');

const direct = (script: string): string[] => [process.execPath, script];
/** The second command keeps the shell from replacing itself with Node. */
const underShell = (script: string): string[] => ['/bin/sh', '-c', '"$0" "$1"; true', ...direct(script)];

async function measure(what: string, commandFor: typeof direct, resultSize = 100): Promise<void> {
  const input = JSON.stringify({ hook_event_name: 'PostToolUse', tool_response: 'x'.repeat(resultSize) });
  const run = (script: string): Promise<number> => {
    const [program = '', ...args] = commandFor(script);
    const sent = script === HOOK ? input : '';
    // A variable such as NODE_EXTRA_CA_CERTS slows every start, which would flatter the ratio.
    return timed(() => assert.equal(execFileSync(program, args, { input: sent, encoding: 'utf8', env: {} }), ''));
  };
  const { hook, bare } = await alternate(ROUNDS, { hook: () => run(HOOK), bare: () => run(join(folder, 'empty.cjs')) });
  const result = `${ms(hook)} against ${ms(bare)}: ${times(hook / bare)}`;
  report({ measure: what, result, target: `at most ${TARGET}x`, met: hook / bare <= TARGET });
}

await measure('No server to ask', direct);

const connect = (app: string): Promise<StdioClient> =>
  StdioClient.connect({ args: [builtServer(app)], cwd: folder, env });
const [runner, comms] = await Promise.all([connect('cli-runner'), connect('agent-comms')]);
const { text } = await runner.call('sleep', { seconds: 600 });
await comms.call('agent_communication_create_room', { roomName: 'dev' });
await comms.call('agent_communication_enter_room', { roomName: 'dev', agentName: 'ann' });

await measure('Two servers asked: a job is running and an agent is in a room', direct);
await measure('The same, under a shell', underShell);
await measure('The same, after a tool result of 1 MB', direct, 1e6);

// The silence above counts only if the servers were being asked.
await comms.call('agent_communication_enter_room', { roomName: 'dev', agentName: 'bob' });
await comms.call('agent_communication_send_message', { roomName: 'dev', agentName: 'bob', message: '@ann' });
assert.match(
  String(execFileSync(process.execPath, [HOOK], { input: '{"hook_event_name":"Stop"}' })),
  /1 unread mention/,
);

await runner.call('cancel', { id: /job_\w+/.exec(text)?.[0] });
await Promise.all([runner.close(), comms.close()]);
rmSync(folder, { recursive: true });
