import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { at, expectRefusal, setUp } from './setup.ts';

async function withIssue(options) {
  const { github, api } = await setUp(options);
  github.as('developer').openIssue({ title: 'A' });
  const comment = (body) => api.issues.createComment({ ...at, issue_number: 1, body });
  return { github, comment, stored: () => github.thread(1).comments.map(({ body }) => body) };
}

test('a failure comes before or after the write takes effect', async () => {
  const { github, comment, stored } = await withIssue();
  github.fail('issues.createComment', { skip: 1, status: 503 });
  github.fail(({ args }) => args.body === 'kept', { after: true });
  github.fail(({ args }) => args.body === 'cut', { status: 0 });
  for (const body of ['first', 'lost', 'kept', 'cut', 'last']) await comment(body).catch(() => {});
  expect(stored()).toEqual(['first', 'kept', 'last']);
  expect(github.writes.map(({ status }) => status)).toEqual([201, 503, 502, 0, 201]);
});

test('rate limits say how long to wait', async () => {
  const { github, comment } = await withIssue({ writesPerMinute: 3 });
  const headers = () => comment('a').catch((error) => error.response.headers);
  github.rateLimit('issues.createComment', 'primary', { seconds: 30 });
  github.rateLimit('issues.createComment', 'secondary', { seconds: 7 });
  expect(await headers()).toMatchObject({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': expect.any(String) });
  expect(await headers()).toMatchObject({ 'retry-after': '7' });
  await comment('third');
  await expectRefusal(comment('fourth'), 403, 'secondary rate limit');
});

test.each([
  [false, []],
  [true, ['held']],
])('a request is held until it is released (after: %s)', async (after, meanwhile) => {
  const { github, comment, stored } = await withIssue();
  const hold = github.hold('issues.createComment', { after });
  const pending = comment('held');
  expect((await hold.reached).status).toBeUndefined();
  expect(stored()).toEqual(meanwhile);
  hold.release();
  await pending;
  expect(stored()).toEqual(['held']);
});

test('a held write whose sender is killed never takes effect', async () => {
  const { github, comment, stored } = await withIssue();
  const hold = github.hold('issues.createComment');
  const request = { method: 'POST', headers: { authorization: `token ${github.token}` }, body: '{"body":"killed"}' };
  const url = `${github.repo.apiUrl}/issues/1/comments`;
  const sender = spawn(process.execPath, ['-e', `fetch('${url}', ${JSON.stringify(request)})`]);
  await hold.reached;
  sender.kill('SIGKILL');
  await once(sender, 'close');
  await comment('before');
  hold.release();
  await comment('after');
  expect(stored()).toEqual(['before', 'after']);
});
