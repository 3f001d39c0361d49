import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGitHub } from '../../packages/testkit/src/github/index.ts';
import { startModel } from '../../packages/testkit/src/model/index.ts';
import type { Agent, Move } from './agents/agent.ts';
import { claudeCode } from './agents/claude-code.ts';
import { NOTE, Project } from './project.ts';
import { type Script, startScriptedModel } from './scripted-model.ts';

const JOB_NUDGE = 'cli-runner has 1 finished job';
const MENTION_NUDGE = '1 unread mention';
const ANALYSIS = {
  priority: 'P3',
  impact: 'Low',
  done_when: ['It says "the".'],
  questions: [],
  ai_executable: true,
  assignee_suggestion: 'CodeGenAgent',
};
const IDLE_MS = 3000;
const WAKE_LIMIT_MS = 60_000;

const runner = (tool: string, input: object): Move => ({ server: 'cli-runner', tool, input });
const orchestrator = (tool: string, input: object): Move => ({
  server: 'agentic-orchestrator',
  tool: `agentic_${tool}`,
  input,
});
const comms = (tool: string, input: object): Move => ({
  server: 'agent-comms',
  tool: `agent_communication_${tool}`,
  input,
});

function assertHas(request: string, text: string, times = 1): void {
  assert.equal(request.split(text).length - 1, times, `The model was to have read "${text}" ${times} times.`);
}

/** A client may begin its first turn before its servers have started. */
async function* repeatUntil(move: Move, text: string): AsyncGenerator<Move, void, string> {
  while (!(yield move).includes(text)) await sleep(1000);
}

async function* enterRoom(project: Project): AsyncGenerator<Move, (text: string) => Promise<unknown>, string> {
  yield* repeatUntil(comms('create_room', { roomName: 'dev' }), 'created successfully');
  yield comms('enter_room', { roomName: 'dev', agentName: 'ide' });
  const asOther = (tool: string, input: object): Promise<string> =>
    project.server(
      'agent-comms',
      'call',
      `agent_communication_${tool}`,
      JSON.stringify({ agentName: 'other', ...input }),
    );
  await asOther('enter_room', { roomName: 'dev' });
  return (text) => asOther('send_message', { roomName: 'dev', message: `@ide ${text}` });
}

/** A tool of each server, then a hook in mid-turn and a hook at the turn's end. */
async function* workAndHear(project: Project, issueNumber: number): Script {
  yield* repeatUntil(runner('cat', { paths: ['note.txt'] }), NOTE);
  yield* repeatUntil(orchestrator('status', {}), 'No jobs are running');
  yield orchestrator('issue_analyze', { issue_number: issueNumber });
  yield orchestrator('await', {});
  const mention = yield* enterRoom(project);

  const started = yield runner('call_tool', { name: 'sleep', arguments: { seconds: 3 } });
  const id = /sleep: started, still running as (job_\w+)/.exec(started)?.[1] ?? assert.fail('The job did not start.');
  // Another process waits, so the agent's own server has yet to deliver the result.
  await project.server('cli-runner', 'call', 'await', '--id', id);
  assertHas(yield comms('list_rooms', {}), JOB_NUDGE);
  assertHas(yield comms('get_status', {}), JOB_NUDGE);
  assertHas(yield runner('status', {}), 'Finished in the background');

  await mention('the first word');
  const nudged = yield undefined;
  assert.ok(nudged.includes(MENTION_NUDGE), 'the agent is told of the mention as it stops');
  assertHas(nudged, 'the first word', 0);
  assertHas(yield comms('wait_for_messages', { timeout: 1 }), 'the first word');
  // This turn was started by a hook, so no hook may start another.
  await mention('the second word');
  return undefined;
}

export async function checkAgent(agent: Agent, ...initFlags: string[]): Promise<void> {
  const project = new Project();
  const github = await startGitHub({ files: { 'README.md': 'A project.' } });
  const issue = github.as('maintainer').openIssue({ title: 'Fix the typo in the README', body: 'It says "teh".' });
  const analyst = await startModel([{ json: ANALYSIS }]);
  const model = await startScriptedModel(agent, workAndHear(project, issue.number), analyst);
  try {
    Object.assign(project.env, github.env, analyst.env);
    const command = agent.prepare(project, model.url);
    await project.server('agent-comms', 'init', '--client', agent.name, '--all', '--hooks', ...initFlags);
    await project.run(...command);
    model.assertFinished();
    assert.equal(github.thread(issue.number).issue.labels.length, 3, 'Both keys were to reach the orchestrator.');
  } finally {
    await Promise.all([model.close(), analyst.close(), github.close()]);
  }
}

async function* fallIdle(project: Project): Script {
  const mention = yield* enterRoom(project);
  const sent = sleep(IDLE_MS).then(() => mention('wake up'));
  assert.ok((yield undefined).includes(MENTION_NUDGE), 'the idle agent is woken');
  await sent;
  // This one must not wake it again.
  void sleep(IDLE_MS / 3).then(() => mention('and again'));
  return undefined;
}

/** Claude Code lets a hook wait only when it has a terminal, which `script` gives it. */
export async function checkIdleWake(): Promise<void> {
  const project = new Project();
  const model = await startScriptedModel(claudeCode, fallIdle(project));
  claudeCode.prepare(project, model.url);
  await project.server('agent-comms', 'init', '--client', claudeCode.name, '--hooks');
  const options = { cwd: project.folder, env: { ...project.env, TERM: 'xterm' } };
  const terminal = spawn('script', ['--quiet', '--command', 'exec claude Go.', '/dev/null'], options);
  const closed = once(terminal, 'close');
  terminal.stdout.resume();
  await Promise.race([model.ended, closed, sleep(WAKE_LIMIT_MS, undefined, { ref: false })]);
  await sleep(IDLE_MS * 2);
  terminal.kill();
  await Promise.all([closed, model.close()]);
  model.assertFinished();
}
