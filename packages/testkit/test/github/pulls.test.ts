import { expect, test } from 'vitest';
import { at, expectRefusal, setUp } from './setup.ts';

const lines = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('');
const opening = { ...at, head: 'fix', base: 'main', title: 'Fix' };
const first = { ...at, pull_number: 1 };

async function withBranch(options = {}) {
  const context = await setUp({ files: { 'old.txt': lines }, ...options });
  const changes = { 'old.txt': null, '新.txt': lines.replace('line 15', 'edited'), 'a.bin': Uint8Array.of(0, 255) };
  return { ...context, head: context.github.as('agent').commit(changes, { branch: 'fix' }) };
}

test('a branch has one open pull request, found by owner and name', async () => {
  const { github, api, bot, head } = await withBranch({ actionsMayOpenPulls: false });
  await expectRefusal(bot.pulls.create(opening), 403, 'not permitted');
  await expectRefusal(api.pulls.create({ ...opening, head: 'absent' }), 422, 'head');
  await expectRefusal(api.pulls.create({ ...opening, head: 'main' }), 422, 'No commits');
  await expectRefusal(api.pulls.create({ ...opening, body: 'a'.repeat(65_537) }), 422, 'too long');
  expect((await api.pulls.create(opening)).data).toMatchObject({ number: 1, head: { sha: head }, merged: false });
  await expectRefusal(api.pulls.create(opening), 422, 'already exists');
  github.as('stranger').commit({ x: 'x' }, { branch: 'fix', fork: true });
  github.as('stranger').openPull({ head: 'stranger:fix' });
  const numbers = async (head) => (await api.pulls.list({ ...at, head })).data.map(({ number }) => number);
  expect(await numbers('example:fix')).toEqual([1]);
  expect(await numbers('fix')).toEqual([2, 1]);
  const next = github.as('agent').commit({ y: 'y' }, { branch: 'fix' });
  expect((await api.pulls.update({ ...first, body: 'New' })).data).toMatchObject({ body: 'New', head: { sha: next } });
  expect((await api.pulls.listCommits(first)).data.map(({ sha }) => sha)).toEqual([head, next]);
  expect((await api.issues.get({ ...at, issue_number: 1 })).data.pull_request).toBeDefined();
});

test('inline comments must lie in the real diff, or the whole review is lost', async () => {
  const { api } = await withBranch();
  await api.pulls.create(opening);
  const { data: files } = await api.pulls.listFiles(first);
  expect(files).toMatchObject([
    { filename: 'a.bin', status: 'added', changes: 0 },
    { filename: '新.txt', previous_filename: 'old.txt', status: 'renamed', additions: 1, deletions: 1 },
  ]);
  const review = (...places) =>
    api.pulls.createReview({
      ...first,
      event: 'COMMENT',
      comments: places.map((place) => ({ path: '新.txt', body: 'Look', ...place })),
    });
  for (const outside of [{ line: 11 }, { line: 19 }, { start_line: 2, line: 15 }, { path: 'a.bin', line: 1 }]) {
    await expectRefusal(review({ line: 15 }, outside), 422, 'could not be resolved');
  }
  expect((await api.pulls.listReviews(first)).data).toEqual([]);
  await review({ line: 12 }, { start_line: 15, line: 18 });
  const [{ id }] = (await api.pulls.listReviewComments(first)).data;
  const reply = await api.pulls.createReplyForReviewComment({ ...first, comment_id: id, body: 'Done' });
  expect(reply.data).toMatchObject({ in_reply_to_id: id, path: '新.txt', line: 12 });
});

test('the author neither reviews nor approves, and a reviewer is a collaborator', async () => {
  const { github, api, head } = await withBranch({ teams: ['web'] });
  await api.pulls.create(opening);
  await expectRefusal(api.pulls.requestReviewers({ ...first, reviewers: ['Agent'] }), 422, 'author');
  await expectRefusal(api.pulls.requestReviewers({ ...first, reviewers: ['developer', 'stranger'] }), 422);
  await expectRefusal(api.pulls.requestReviewers({ ...first, team_reviewers: ['other'] }), 422);
  await expectRefusal(api.pulls.createReview({ ...first, event: 'APPROVE' }), 422, 'your own');
  await api.pulls.requestReviewers({ ...first, reviewers: ['developer', 'reader'], team_reviewers: ['web'] });
  github.as('developer').approve(1);
  const waiting = await api.pulls.listRequestedReviewers(first);
  expect(waiting.data).toMatchObject({ users: [{ login: 'reader' }], teams: [{ slug: 'web' }] });
  expect((await api.pulls.listReviews(first)).data).toMatchObject([{ state: 'APPROVED', commit_id: head }]);
});

test('GraphQL turns a draft on and off', async () => {
  const { github, api } = await withBranch();
  const { node_id: id } = (await api.pulls.create(opening)).data;
  const mutate = (name, id) =>
    api.graphql(`mutation($id: ID!) { ${name}(input: { pullRequestId: $id }) { clientMutationId } }`, { id });
  await mutate('convertPullRequestToDraft', id);
  await expectRefusal(api.pulls.merge(first), 405, 'draft');
  await mutate('markPullRequestReadyForReview', id);
  expect(github.pulls[0].draft).toBe(false);
  await expect(mutate('convertPullRequestToDraft', 'other')).rejects.toThrow('Could not resolve');
});

test.each([
  ['merge', 'ahead'],
  ['squash', 'diverged'],
])('a %s is made in git, and closes the issue that it names', async (method, status) => {
  const { github, api, head } = await withBranch();
  await api.pulls.create({ ...opening, body: 'Closes #2' });
  const issue = github.as('stranger').openIssue({ title: 'Broken' });
  github.as('developer').commit({ 'other.txt': 'meanwhile' });
  const sha = github.as('maintainer').merge(1, method);
  expect((await api.pulls.get(first)).data).toMatchObject({ merged: true, state: 'closed', merge_commit_sha: sha });
  expect([github.file('main', 'other.txt'), github.file('main', 'old.txt')]).toEqual(['meanwhile', undefined]);
  expect(issue.state).toBe('closed');
  expect((await api.repos.compareCommits({ ...at, base: head, head: sha })).data.status).toBe(status);
  expect((await api.repos.listPullRequestsAssociatedWithCommit({ ...at, commit_sha: sha })).data).toHaveLength(1);
});

test('a conflict cannot be merged', async () => {
  const { github, api } = await withBranch();
  await api.pulls.create(opening);
  github.as('developer').commit({ 'old.txt': lines.replace('line 15', 'otherwise') });
  expect(() => github.as('maintainer').merge(1)).toThrow('not mergeable');
});
