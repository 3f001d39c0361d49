import { writeFiles } from '@troika-mcp/testkit';
import { STOP_REASONS } from '@troika-mcp/testkit/model';
import { expect, test } from 'vitest';
import { command, run, setUp } from '../stage/for-tests.ts';
import { analysis, call, finish, opinion, plan, turns, write } from '../stage/script.ts';
import { tinyProject } from '../stage/stage.ts';

const inOrder =
  (...answers) =>
  () =>
    answers.length > 1 ? answers.shift() : answers[0];
const EARLY_STOPS = STOP_REASONS.filter((reason) => !['end_turn', 'tool_use'].includes(reason));

test('a 502 after each write that succeeded makes nothing twice', async () => {
  const findings = [{ severity: 'info', category: 'tests', file: 'discount.txt', line: 1, message: 'A remark.' }];
  const stage = await setUp({ parts: { review: () => opinion({ findings }) } });
  const { github } = stage;
  const writes = ['issues.createComment', 'issues.createLabel', 'issues.removeLabel', 'git.push', 'pulls.create'];
  for (const operation of [...writes, 'pulls.createReview']) github.fail(operation, { after: true });

  expect(await run(stage)).toMatchObject({ exit: 0, pr_number: 2 });
  expect(github.writes.filter(({ status }) => status === 502)).toHaveLength(6);
  expect([github.pulls, github.thread(1).comments, github.thread(2).reviews].map(({ length }) => length)).toEqual([
    1, 1, 1,
  ]);
});

test('GitHub is tried again three times; then the run stops with the cause, and its work is kept', async () => {
  const stage = await setUp();
  stage.github.fail('pulls.create', { times: 4, status: 503 });
  const stopped = await run(stage);
  expect(stopped).toMatchObject({ exit: 1, status: 'stopped' });
  expect(stopped.error).toMatch(/^GITHUB_ERROR: GitHub answered 503 to POST \S+\/pulls.*work is kept/);
  expect(stage.progress()[0]).toContain('answered 503');

  const asked = stage.model.requests.length;
  expect(await run(stage)).toMatchObject({ exit: 0, pr_number: 2 });
  expect(stage.model.requests).toHaveLength(asked);
});

test.each(['primary', 'secondary'])('a %s rate limit is waited out, unless it is long', async (kind) => {
  const stage = await setUp();
  stage.github.rateLimit('issues.get', kind, { seconds: 1 });
  expect(await command(stage, ['analyze', '1'])).toMatchObject({ exit: 0 });
  const [limited, retried] = stage.github.requests.filter(({ operation }) => operation === 'issues.get');
  expect(retried.time - limited.time).toBeGreaterThanOrEqual(990);

  stage.github.rateLimit('issues.get', kind, { seconds: 3000 });
  expect((await command(stage, ['analyze', '1'])).error).toMatch(/rate limit.*Try again in 5\d min/);
});

test('the model is tried again after overload and broken streams, three times at most, and never after a 401', async () => {
  const broken = (drop) => ({ ...analysis(), drop });
  const stage = await setUp({
    parts: { issue: inOrder(broken('connection'), broken('overloaded'), { error: 429 }, analysis()) },
  });
  expect(await command(stage, ['analyze', '1'])).toMatchObject({ exit: 0, priority: 'P2-中' });

  stage.play({ coordinator: () => ({ error: 529 }) });
  expect((await command(stage, ['plan', '1'])).error).toMatch(/^MODEL_ERROR: The model's API answered 529/);
  expect(stage.asked('coordinator')).toHaveLength(4);
  const { error } = await command(stage, ['plan', '1'], { ANTHROPIC_API_KEY: 'mistyped' });
  expect(error).toMatch(/answered 401.*Check ANTHROPIC_API_KEY/);
});

test('every early stop of a structured answer fails by its name', async () => {
  const stage = await setUp();
  for (const stop of EARLY_STOPS) {
    stage.play({ issue: () => ({ text: '{"priority":', stop }) });
    expect((await command(stage, ['analyze', '1'])).error).toMatch(new RegExp(`^MODEL_STOPPED: .*\\(${stop}\\)`));
  }
  expect(stage.labels().join()).not.toContain('P2');
});

test('every early stop of the coding loop fails by its name, and runs no tool', async () => {
  const stage = await setUp();
  for (const stop of [...EARLY_STOPS, 'end_turn']) {
    stage.play({ codegen: () => ({ ...write({ 'cut-off.txt': 'half' }), stop }) });
    expect((await run(stage)).error).toMatch(new RegExp(`^MODEL_STOPPED: .*\\(${stop}\\)`));
  }
  stage.play({});
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.github.file('agentic/1-add-discounts', 'cut-off.txt')).toBeUndefined();
});

test('a model that only talks is reminded once, and one that changes nothing fails', async () => {
  const stage = await setUp({ parts: { codegen: () => ({ text: 'Shall I go on?' }) } });
  expect((await run(stage)).error).toMatch(/^MODEL_STOPPED: .*without finishing/);
  expect(stage.asked('codegen')).toHaveLength(2);

  stage.play({ codegen: turns({ text: 'Hm.', stop: 'pause_turn' }, finish('It works already.')) });
  expect((await run(stage)).error).toMatch(/^NO_CHANGE: .*It works already/);
  expect(stage.github.branches).toEqual(['main']);
});

test('a task that runs out of steps stops, and the next try starts from its edits', async () => {
  const files = tinyProject({ limits: { stepsPerTask: 2 } });
  const stage = await setUp({ files, parts: { codegen: () => write({ 'kept.txt': 'kept' }) } });
  expect((await run(stage)).error).toMatch(/^TASK_BUDGET: .*2 steps/);
  expect(stage.asked('codegen')).toHaveLength(2);

  stage.play({ codegen: () => finish() });
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.asked('codegen').at(-1).prompt).toContain('An earlier try stopped');
  expect(stage.github.file('agentic/1-add-discounts', 'kept.txt')).toBe('kept');
});

test('a task that runs out of time has its command ended', async () => {
  const files = tinyProject({ limits: { minutesPerTask: 0.02 } });
  const stage = await setUp({ files, parts: { codegen: () => call('run', { command: 'sleep 600' }) } });
  expect((await run(stage)).error).toMatch(/^TASK_BUDGET: .*0.02 min/);
});

test('the token budget holds across calls, until the base branch raises it', async () => {
  const costly = { ...plan({ discount: [] }), usage: { output_tokens: 50_000 } };
  const stage = await setUp({
    files: tinyProject({ limits: { tokensPerRun: 50_000 } }),
    parts: { coordinator: () => costly },
  });
  expect((await run(stage)).error).toMatch(/^TOKEN_BUDGET/);
  expect((await run(stage)).error).toMatch(/^TOKEN_BUDGET/);
  expect(stage.asked('codegen')).toEqual([]);

  stage.github.as('maintainer').commit(tinyProject());
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.asked('coordinator')).toHaveLength(1);
});

test('a plan that is no DAG goes back to the model, but not for ever', async () => {
  const cycle = plan({ a: ['b'], b: ['a'] });
  const stage = await setUp({
    parts: { coordinator: inOrder(cycle, plan({ a: ['z'] }), plan({ a: [], b: ['a'], c: [] })) },
  });
  expect(await command(stage, ['plan', '1'])).toMatchObject({ critical_path: ['a', 'b'], estimated_time: 3 });
  expect(stage.asked('coordinator')[2].text).toMatch(/cycle: a -> b -> a[\s\S]*depends on "z"/);
  expect(stage.progress()[0]).toContain('  t3["⬜ Write c"]\n  t1 --> t2\n```');

  stage.play({ coordinator: () => cycle });
  expect((await command(stage, ['plan', '1', '--restart'])).error).toMatch(/^MODEL_INVALID: .*cycle/);
});

test('a conversation that the API finds too long is not sent again', async () => {
  const stage = await setUp({ parts: { codegen: turns(write({ 'kept.txt': 'kept' }), { error: 413 }) } });
  expect((await run(stage)).error).toMatch(/^MODEL_STOPPED: .*outgrew its context window/);
  stage.play({ codegen: (request) => (request.turn === 0 ? finish() : { error: 413 }) });
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.github.file('agentic/1-add-discounts', 'kept.txt')).toBe('kept');
});

test("the model's reading of a checkout keeps to the token budget", async () => {
  const stage = await setUp({ files: tinyProject({ limits: { tokensPerRun: 1 } }) });
  writeFiles(stage.checkout, { 'long.txt': 'a line of words\n'.repeat(30_000) });
  expect((await command(stage, ['review'])).error).toMatch(/^TOKEN_BUDGET/);
  expect(stage.asked('review')).toHaveLength(1);
});
