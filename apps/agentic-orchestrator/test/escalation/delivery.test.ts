import { StdioClient, tempFolder } from '@troika-mcp/testkit';
import { actionsJob } from '@troika-mcp/testkit/github';
import { expect, onTestFinished, test, vi } from 'vitest';
import { postToWebhook } from '../../src/escalation/webhook.ts';
import { marker } from '../../src/github/markers.ts';
import { command, run } from '../stage/for-tests.ts';
import { analysis } from '../stage/script.ts';
import { SILENCE, startWebhook, WEBHOOK_KEY } from './receiver.ts';
import { escalationsOn, finding, isEscalation, withTeam } from './team.ts';

const p0 = { issue: () => analysis({ priority: 'P0' }) };
const post = (url: string) => postToWebhook(url, 'text', new AbortController().signal);

async function killAtEscalation(stage, tool: string, timing = {}, env = {}) {
  const hold = stage.github.hold(isEscalation, timing);
  const client = await StdioClient.connect(stage.launch([], env));
  client.call(tool, { issue_number: 1 }).catch(() => {});
  await hold.reached;
  await client.kill();
}

test('a webhook that is down fails no run, and a later machine sends what it is owed, once', async () => {
  const webhook = await startWebhook([503, 503, 503, 503]);
  const stage = await withTeam(p0);
  const { status, stdout, stderr } = await stage.cli(['run', '1'], webhook.env);
  expect(status).toBe(0);
  expect(stderr).toContain('The webhook answered 503. The next run sends the escalation to it.');
  expect(stdout + stderr + JSON.stringify(stage.github.writes)).not.toContain(WEBHOOK_KEY);
  expect([webhook.attempts, escalationsOn(stage)[0].webhook]).toEqual([4, 'owed']);

  for (const _machine of [1, 2]) {
    stage.state = tempFolder();
    expect(await run(stage, [], webhook.env)).toMatchObject({ status: 'waiting_for_review' });
  }
  expect(webhook.texts()).toEqual([expect.stringContaining('P0 issue')]);
  expect(escalationsOn(stage)).toMatchObject([{ webhook: 'sent', mentions: ['@pm'] }]);
});

test('a process killed between the comment and the webhook loses neither and repeats neither', async () => {
  const webhook = await startWebhook();
  const stage = await withTeam(p0);
  await killAtEscalation(stage, 'agentic_issue_analyze', { after: true }, webhook.env);
  expect([escalationsOn(stage).length, webhook.attempts]).toEqual([1, 0]);

  stage.state = tempFolder();
  await command(stage, ['analyze', '1'], webhook.env);
  expect(webhook.texts()).toEqual([expect.stringContaining('Judged P0')]);
  expect(escalationsOn(stage)).toHaveLength(1);
});

test.each([
  ['another stage of the run', (stage) => stage.cli(['plan', '1'])],
  [
    'its job on a fresh runner',
    (stage) =>
      stage.cli(['action'], actionsJob(stage.github, 'issues', { sender: 'developer', number: 1, action: 'opened' })),
  ],
])('an analysis that was killed before its escalation is escalated by %s', async (_, next) => {
  const stage = await withTeam(p0);
  await killAtEscalation(stage, 'agentic_issue_analyze');
  expect(escalationsOn(stage)).toEqual([]);
  await next(stage);
  expect(escalationsOn(stage)).toMatchObject([{ rule: 'p0' }]);
});

test('a vulnerability that was killed before its escalation is escalated by the call that repairs it', async () => {
  const stage = await withTeam({ review: () => finding({ category: 'security' }) });
  await killAtEscalation(stage, 'agentic_run');
  expect(await command(stage, ['codegen', '1'])).toMatchObject({ exit: 0 });
  expect(escalationsOn(stage)).toMatchObject([{ rule: 'vulnerability' }]);
});

test('critical findings that were killed before their escalation are escalated by a machine with no journal', async () => {
  const stage = await withTeam({ review: () => finding() }, { limits: { repairs: 0 } });
  await killAtEscalation(stage, 'agentic_run');
  stage.state = tempFolder();
  await run(stage);
  expect(escalationsOn(stage)).toMatchObject([{ rule: 'critical-findings' }]);
});

test('a 502 after the comment was made gives one comment and one message', async () => {
  const webhook = await startWebhook();
  const stage = await withTeam(p0);
  stage.github.fail(isEscalation, { status: 502, after: true });
  expect(await command(stage, ['analyze', '1'], webhook.env)).toMatchObject({ exit: 0 });
  expect(stage.github.requests.filter(isEscalation)).toMatchObject([{ status: 502 }]);
  expect([escalationsOn(stage).length, webhook.attempts]).toEqual([1, 1]);
});

test("a stranger's marker neither silences an escalation nor sends one", async () => {
  const webhook = await startWebhook();
  const stage = await withTeam(p0);
  for (const rule of ['p0', 'vulnerability']) {
    stage.github.as('stranger').comment(1, marker('escalation', { rule, subjects: ['issue'], webhook: 'owed' }));
  }
  await command(stage, ['analyze', '1'], webhook.env);
  expect(escalationsOn(stage).at(-1)).toMatchObject({ rule: 'p0', mentions: ['@pm'] });
  expect(webhook.attempts).toBe(1);
});

test("the webhook's URL is masked in an issue, and so reaches no model", async () => {
  const webhook = await startWebhook();
  const body = `It broke at ${webhook.env.AGENTIC_WEBHOOK_URL}, key ${WEBHOOK_KEY}.`;
  const stage = await withTeam({}, {}, { issue: { title: 'Alerts', body } });
  await command(stage, ['analyze', '1'], webhook.env);
  expect(stage.asked('issue')[0].prompt).toContain('It broke at [masked], key [masked].');
});

test('a refusal that may pass is retried', async () => {
  const webhook = await startWebhook([429, 500]);
  await post(webhook.env.AGENTIC_WEBHOOK_URL);
  expect([webhook.attempts, webhook.texts()]).toEqual([3, ['text']]);
});

test.each([
  [404, /^The webhook answered 404\.$/],
  [307, /^The webhook answered 307\.$/],
  [0, /^The webhook could not be reached \(\w+\)\.$/],
])('the answer %i is not retried or followed, and its message holds no URL', async (status, message) => {
  const webhook = await startWebhook([status]);
  await expect(post(webhook.env.AGENTIC_WEBHOOK_URL)).rejects.toThrow(message);
  expect(webhook.attempts).toBe(1);
});

test('a URL that cannot be used is refused by the name of its variable', async () => {
  const { url } = await startWebhook();
  for (const wrong of [url.replace('http://', ''), url.replace('//', '//user:password@')]) {
    await expect(post(wrong)).rejects.toThrow(/^The webhook is not set to .* AGENTIC_WEBHOOK_URL\.$/);
  }
});

test('a webhook that never answers is given up on, and not sent the message again', async () => {
  const webhook = await startWebhook([SILENCE]);
  const clock = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(clock.signal);
  onTestFinished(() => timeout.mockRestore());
  const posting = post(webhook.env.AGENTIC_WEBHOOK_URL);
  await expect.poll(() => webhook.attempts).toBe(1);
  clock.abort();
  await expect(posting).rejects.toThrow('The webhook took no message in 10 s.');
  expect(webhook.attempts).toBe(1);
});
