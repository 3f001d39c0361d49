import { StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test, vi } from 'vitest';
import { postToWebhook } from '../../src/escalation/webhook.ts';
import { marker } from '../../src/github/markers.ts';
import { command, run } from '../stage/for-tests.ts';
import { analysis } from '../stage/script.ts';
import { SILENCE, startWebhook, WEBHOOK_KEY } from './receiver.ts';
import { escalationsOn, withTeam } from './team.ts';

const p0 = { issue: () => analysis({ priority: 'P0' }) };
const isEscalation = ({ operation, args }) =>
  operation === 'issues.createComment' && args.body.includes('v1 escalation');
const post = (url: string) => postToWebhook(url, 'text', new AbortController().signal);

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
  const hold = stage.github.hold(isEscalation, { after: true });
  const client = await StdioClient.connect(stage.launch([], webhook.env));
  client.call('agentic_issue_analyze', { issue_number: 1 }).catch(() => {});
  await hold.reached;
  await client.kill();
  hold.release();
  expect([escalationsOn(stage).length, webhook.attempts]).toEqual([1, 0]);

  stage.state = tempFolder();
  await command(stage, ['analyze', '1'], webhook.env);
  expect(webhook.texts()).toEqual([expect.stringContaining('Judged P0')]);
  expect(escalationsOn(stage)).toHaveLength(1);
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
