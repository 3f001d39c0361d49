import { parseEnvelope } from '@sentry/core';
import { repositoryRoot, StdioClient } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { SILENCE, startReceiver } from '../escalation/receiver.ts';
import { finished, setUp } from '../stage/for-tests.ts';
import { call, turns } from '../stage/script.ts';

const KEY = '0123456789abcdef0123456789abcdef';
const records = (stderr: string) => stderr.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));

async function startSentry(answers?: number[]) {
  const receiver = await startReceiver(answers);
  return Object.assign(receiver, {
    env: { SENTRY_DSN: `${receiver.url.replace('//', `//${KEY}@`)}/42` },
    events: () => receiver.accepted.map(({ body }) => parseEnvelope(body)[1][0][1]),
  });
}

test('the server logs JSON lines, and an error once, to stderr and to Sentry', async () => {
  const sentry = await startSentry();
  const stage = await setUp();
  const client = await StdioClient.connect(stage.launch([], sentry.env));
  onTestFinished(async () => void (await client.close()));
  await finished(client, 'agentic_issue_analyze', { issue_number: 1 });
  expect(sentry.attempts).toBe(0);
  await finished(client, 'agentic_issue_analyze', { issue_number: 99 });

  await expect
    .poll(() => records(client.stderr))
    .toMatchObject([
      { level: 'info', event: 'step-started', issue: 1, agent: 'issue', time: expect.stringMatching(/^20.*Z$/) },
      { event: 'step-ended', step: 'analyze', duration_ms: expect.any(Number), run: expect.stringMatching(/^1-/) },
      { event: 'analysed', priority: 'P2' },
      { event: 'ended', state: 'paused' },
      { level: 'error', code: 'GITHUB_ERROR', tool: 'agentic_issue_analyze' },
    ]);
  expect(sentry.accepted.map(({ path }) => path)).toEqual([`/api/42/envelope/?sentry_version=7&sentry_key=${KEY}`]);
  expect(sentry.events()).toMatchObject([
    { level: 'error', tags: { code: 'GITHUB_ERROR' }, exception: { values: [{ type: 'GITHUB_ERROR' }] } },
  ]);
});

test('no key and no folder of this machine reaches Sentry or the log', async () => {
  const sentry = await startSentry();
  const stage = await setUp();
  const secrets = [stage.github.token, stage.model.env.ANTHROPIC_API_KEY, sentry.env.SENTRY_DSN];
  stage.play({
    codegen: turns(call('run', { command: `echo ${secrets[0]}` }), call('finish', { summary: secrets.join(' ') })),
  });
  const { stderr } = await stage.cli(['run', '1', '--json'], { ...sentry.env, AGENTIC_LOG: 'debug' });

  const [event, ...more] = sentry.events();
  const [{ value, stacktrace }] = event.exception.values;
  expect([event.tags, more]).toEqual([{ issue: 1, code: 'NO_CHANGE' }, []]);
  expect(value).toContain('[masked] [masked] [masked]');
  expect(stacktrace.frames.at(-1)).toMatchObject({
    function: 'performTask',
    filename: expect.stringMatching(/^[\w-]+\.js$/),
  });
  expect(records(stderr)).toContainEqual(
    expect.objectContaining({ level: 'debug', message: 'discount: run echo [masked]' }),
  );
  for (const secret of secrets) expect(JSON.stringify(event) + stderr).not.toContain(secret);
  for (const folder of [repositoryRoot, stage.state]) expect(JSON.stringify(event)).not.toContain(folder);
});

test('a Sentry that fails, or a DSN that is wrong, changes no result and is never printed', async () => {
  const sentry = await startSentry([500]);
  const stage = await setUp({ parts: { issue: () => ({ error: 401 }) } });
  const troubles = { [sentry.env.SENTRY_DSN]: 'Sentry answered 500.', [`${KEY}/42`]: 'SENTRY_DSN is not of the form' };
  for (const [SENTRY_DSN, trouble] of Object.entries(troubles)) {
    const { stdout, stderr } = await stage.cli(['analyze', '1', '--json'], { SENTRY_DSN });
    expect(JSON.parse(stdout).error).toMatch(/^MODEL_ERROR/);
    expect(records(stderr).at(-1).message).toContain(trouble);
    expect(stderr).not.toContain(KEY);
  }
});

test('a Sentry that never answers does not keep a command from ending', async () => {
  const sentry = await startSentry([SILENCE]);
  const { status, stderr } = await (await setUp()).cli(['analyze', '99', '--json'], sentry.env);
  expect([status, records(stderr).at(-1).message]).toEqual([1, 'Sentry could not be reached.']);
});

test('a command speaks to a person unless a log is asked for', async () => {
  const stage = await setUp();
  const stderrWith = async (AGENTIC_LOG?: string) =>
    (await stage.cli(['analyze', '1', '--restart'], { AGENTIC_LOG })).stderr;
  expect(await stderrWith()).toMatch(/^#1 IssueAgent: analyze done in .*\n$/);
  expect(records(await stderrWith('info'))).toHaveLength(4);
  expect(await stderrWith('WARN')).toBe('');
});
