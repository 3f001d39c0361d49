import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { analysis, turns, write } from '../apps/agentic-orchestrator/test/stage/script.ts';
import { Stage } from '../apps/agentic-orchestrator/test/stage/stage.ts';
import { builtServer, runCli, tempFolder } from '../packages/testkit/src/index.ts';
import { discountChange, projectFiles, SETUP } from '../packages/testkit/src/project/index.ts';
import { type Editor, openEditor } from './editor.ts';

const ROOM = { roomName: 'shop', agentName: 'editor' };

interface Post {
  agentName: string;
  message: string;
  metadata: { event: string; state?: string };
}

const indented = (text: string): string => text.trimEnd().replace(/^/gm, '  ');

async function show(editor: Editor, tool: string, args: Record<string, unknown> = {}): Promise<string> {
  const reply = await editor.call(tool, args);
  console.log(`\n> ${tool} ${JSON.stringify(args)}\n${indented(reply)}`);
  return reply;
}

/** cli-runner makes a job of any command that takes a while. */
async function showFinished(editor: Editor, tool: string, args?: Record<string, unknown>): Promise<string> {
  const reply = await show(editor, tool, args);
  const id = /still running as (\w+)/.exec(reply)?.[1];
  return id ? show(editor, 'await', { id }) : reply;
}

async function listenUntilTheEnd(editor: Editor): Promise<Post[]> {
  console.log('\n> agent_communication_wait_for_messages, until the run has ended');
  const heard: Post[] = [];
  while (heard.at(-1)?.metadata.event !== 'ended') {
    const reply = await editor.call('agent_communication_wait_for_messages', { ...ROOM, timeout: 120 });
    const posts: Post[] = JSON.parse(reply).messages;
    assert(posts.length > 0, 'The room has been silent for two minutes.');
    for (const { agentName, message } of posts) console.log(`  ${agentName.padEnd(17)} ${message}`);
    heard.push(...posts);
  }
  return heard;
}

async function work(editor: Editor, { github }: Stage): Promise<void> {
  console.log("\nThe editor's agent takes a seat in agent-comms, hands issue #1 to the orchestrator, and listens.");
  await show(editor, 'agent_communication_create_room', ROOM);
  await show(editor, 'agent_communication_enter_room', ROOM);
  const id = /job_\w+/.exec(await show(editor, 'agentic_run', { issue_number: 1 }))?.[0];
  const heard = await listenUntilTheEnd(editor);
  assert(heard.some(({ metadata }) => metadata.event === 'escalated'));
  assert.match(await editor.call('agentic_await', { id }), /"status":"published","passed":true/);

  console.log('\nWith cli-runner it fetches the pull request and tests it for itself, then tells the room.');
  await showFinished(editor, 'git_fetch');
  await showFinished(editor, 'git_switch', { branch: github.pulls[0]?.head.ref });
  assert.match(await showFinished(editor, 'npm_test'), /exit 0[\s\S]*4 passed/);
  await show(editor, 'agent_communication_send_message', { ...ROOM, message: 'The tests of #2 pass here too.' });

  console.log('\nThe journal has the timeline of the run.');
  assert.match(await show(editor, 'agentic_metrics_view', { issue_number: 1 }), /pr publish +succeeded/);
}

/** As its owner would have it: dependencies installed, and git signed in. */
function prepareCheckout({ checkout: cwd, github }: Stage): void {
  execFileSync('sh', ['-c', SETUP], { cwd });
  const header = `Authorization: Basic ${btoa(`x-access-token:${github.token}`)}`;
  execFileSync('git', ['config', 'http.extraHeader', header], { cwd });
}

/** A P0 issue goes to a tested pull request through all three servers, which one `init --all` has set up. */
export async function demoTogether(): Promise<void> {
  const stage = await Stage.start({
    files: projectFiles({ escalation: { roles: { pm: '@maintainer' } } }),
    parts: { issue: () => analysis({ priority: 'P0' }), codegen: turns(write(discountChange)) },
  });
  const project = stage.checkout;
  const own = { AGENTIC_ROOM: ROOM.roomName, AGENT_COMM_DATA_DIR: tempFolder(), XDG_CONFIG_HOME: tempFolder() };
  const env = { ...stage.launch().env, ...own };
  let editor: Editor | undefined;
  try {
    prepareCheckout(stage);
    const words = ['init', '--all', '--client', 'claude-code'];
    const init = await runCli({ args: [builtServer('cli-runner'), ...words], cwd: project, env });
    assert.equal(init.status, 0, init.stderr);
    console.log(`\n$ export AGENTIC_ROOM=${ROOM.roomName}\n$ cli-runner ${words.join(' ')}\n${indented(init.stdout)}`);
    editor = await openEditor(project, env);
    const counts = Object.entries(editor.tools).map(([server, count]) => `${server} (${count} tools)`);
    console.log(`\nThe official MCP client starts what that file names: ${counts.join(', ')}.`);
    await work(editor, stage);
  } finally {
    await editor?.close();
    await stage.close();
  }
}
