import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClient, tempFolder } from '@troika-mcp/testkit';
import Database from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import { finished, run, setUp } from '../stage/for-tests.ts';
import { call, opinion, plan, roleOf, script, taskOf, turns, write } from '../stage/script.ts';
import type { Stage } from '../stage/stage.ts';
import { tinyProject } from '../stage/stage.ts';

const finding = { severity: 'info', category: 'tests', file: 'a.txt', line: 1, message: 'A remark.' };
// Appending is not idempotent, so a tool call that is applied twice shows.
const append = (id: string) => call('run', { command: `echo more >> ${id}.txt` });
const parts = {
  coordinator: () => plan({ a: [], b: ['a'] }),
  codegen: (request) => turns(write({ [`${taskOf(request)}.txt`]: 'one\n' }), append(taskOf(request)))(request),
  review: () => opinion({ findings: [finding] }),
};
const ALL_STEPS = ['issue', 'coordinator', 'a0', 'a1', 'a2', 'b0', 'b1', 'b2', 'review', 'pr'];
const stepOf = (request) => (roleOf(request) === 'codegen' ? `${taskOf(request)}${request.turn}` : roleOf(request));

/** Leaves the model's answer to one step open, once. */
function holdModel(stage: Stage, step: string) {
  const answer = script(parts);
  return new Promise<void>((resolve) => {
    stage.model.script = (request) => {
      if (stepOf(request) !== step) return answer(request);
      stage.model.script = answer;
      resolve();
      return new Promise(() => {});
    };
  });
}

async function killAt(stage: Stage, reached: Promise<unknown>) {
  const server = await StdioClient.connect(stage.launch());
  server.call('agentic_run', { issue_number: 1 }).catch(() => {});
  await reached;
  await server.kill();
}

async function expectOneOfEverything(stage: Stage) {
  expect(await run(stage)).toMatchObject({ passed: true, pr_number: 2 });
  const { github } = stage;
  expect(github.pulls).toHaveLength(1);
  expect(github.branches).toEqual(['agentic/1-add-discounts', 'main']);
  expect(github.repo.git.count('main..agentic/1-add-discounts')).toBe(1);
  expect(github.thread(1).comments).toHaveLength(1);
  expect(github.thread(2).reviews).toHaveLength(1);
  expect(stage.labels().sort()).toEqual(['03.レビュー中', '➡️P2-中', '🟢Medium']);
  expect(['a.txt', 'b.txt'].map((path) => github.file('agentic/1-add-discounts', path))).toEqual([
    'one\nmore\n',
    'one\nmore\n',
  ]);
}

test('killed at every model step in turn, a run repeats only the step that was open, on the frozen text', async () => {
  const stage = await setUp();
  for (const step of ALL_STEPS) {
    await killAt(stage, holdModel(stage, step));
    stage.github.thread(1).issue.body = 'EDITED';
  }
  await expectOneOfEverything(stage);
  expect(stage.model.requests.map(stepOf)).toEqual(ALL_STEPS.flatMap((step) => [step, step]));
  expect(stage.model.requests.filter(({ text }) => text.includes('EDITED'))).toEqual([]);
}, 120_000);

test('killed as each write to GitHub takes effect, a run makes nothing twice', async () => {
  const stage = await setUp({ parts, files: { ...tinyProject(), CODEOWNERS: '* @developer' } });
  const writes = ['issues.createComment', 'issues.createLabel', 'issues.addLabels', 'issues.removeLabel', 'git.push'];
  for (const operation of [...writes, 'pulls.create', 'pulls.createReview', 'pulls.requestReviewers']) {
    await killAt(stage, stage.github.hold(operation, { after: true }).reached);
  }
  await expectOneOfEverything(stage);
  expect(stage.model.requests.map(stepOf)).toEqual(ALL_STEPS);
}, 120_000);

test('killed in the middle of a command, a task undoes its half and runs it again', async () => {
  const stage = await setUp();
  // The first time, the command waits for a file that git ignores, and so outlasts the resume.
  const command = 'echo more >> a.txt; touch reached.log; until [ -e go.log ]; do sleep 0.1; done';
  stage.play({ codegen: turns(write({ 'a.txt': 'one\n', '.gitignore': '*.log' }), call('run', { command })) });
  const reached = vi.waitFor(
    () =>
      readdirSync(stage.state, { recursive: true })
        .filter((path) => path.endsWith('reached.log'))
        .reduce((path) => path),
    30_000,
  );
  await killAt(stage, reached);
  writeFileSync(join(stage.state, (await reached).replace('reached', 'go')), '');

  expect(await run(stage)).toMatchObject({ status: 'published' });
  expect(stage.github.file('agentic/1-add-discounts', 'a.txt')).toBe('one\nmore\n');
  expect(stage.asked('codegen').map(({ turn }) => turn)).toEqual([0, 1, 2]);
});

test('a machine with no journal finds the comment and the branch that another left', async () => {
  const stage = await setUp({ parts });
  await killAt(stage, stage.github.hold('git.push', { after: true }).reached);
  stage.state = tempFolder();
  await expectOneOfEverything(stage);

  stage.state = tempFolder();
  const before = [stage.github.writes.length, stage.model.requests.length];
  expect(await run(stage)).toMatchObject({ exit: 0, status: 'waiting_for_review', pr_number: 2 });
  expect([stage.github.writes.length, stage.model.requests.length]).toEqual(before);
});

test('a second process is refused while the first works, and goes on once that is cancelled', async () => {
  const stage = await setUp();
  const reached = holdModel(stage, 'a1');
  const server = await StdioClient.connect(stage.launch());
  const started = server.call('agentic_run', { issue_number: 1 });
  await reached;
  const id = /as (\S+)\./.exec((await started).text)[1];

  expect((await run(stage)).error).toMatch(new RegExp(`^BUSY: Process ${server.process.pid} `));
  expect((await finished(server, 'agentic_codegen_execute', { issue_number: 1 })).text).toContain('BUSY');
  expect((await server.call('agentic_output', { id })).text).toContain('#1 CodeGenAgent: a: write a.txt');
  await server.call('agentic_cancel', { id });
  expect((await server.call('agentic_await', { id })).text).toContain('cancelled');
  expect(stage.progress()[0]).toContain('**Stopped** (`CANCELLED`)');

  await expectOneOfEverything(stage);
  await server.close();
});

test('a run whose lease has passed to another process pushes nothing', async () => {
  const stage = await setUp();
  const takeOver = () => {
    const journal = new Database(join(stage.state, 'troika/agentic-orchestrator/journal.db'));
    journal.exec("update leases set holder = 'another'");
    journal.close();
  };
  // The last fetch before the push.
  const hold = stage.github.hold(({ operation }) => operation.startsWith('git.') && stage.asked('pr').length > 0);
  const outcome = run(stage);
  await hold.reached;
  takeOver();
  hold.release();

  expect((await outcome).error).toMatch(/^LEASE_LOST/);
  expect(stage.github.branches).toEqual(['main']);
});
