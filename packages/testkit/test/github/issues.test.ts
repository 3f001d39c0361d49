import { expect, test } from 'vitest';
import { at, clientFor, expectRefusal, setUp } from './setup.ts';

const first = { ...at, issue_number: 1 };

test('tells tokens and roles apart', async () => {
  const { github, api, bot } = await setUp({ people: { sorter: 'triage' } });
  expect((await api.users.getAuthenticated()).data.login).toBe('agent');
  await expectRefusal(bot.users.getAuthenticated(), 403, 'integration');
  await expectRefusal(clientFor(github.apiUrl, 'wrong').repos.get(at), 401);
  await expectRefusal(api.repos.get({ ...at, repo: 'other' }), 404);
  const level = async (username) => (await api.repos.getCollaboratorPermissionLevel({ ...at, username })).data;
  expect(await level('Developer')).toMatchObject({ permission: 'write', user: { permissions: { push: true } } });
  expect(await level('sorter')).toMatchObject({ permission: 'read', role_name: 'triage' });
  expect(await level('stranger')).toMatchObject({ permission: 'read' });
  await expectRefusal(level('nobody'), 404);
  github.repo.settings.private = true;
  expect(await level('stranger')).toMatchObject({ permission: 'none' });
  await expectRefusal(clientFor(github.apiUrl, github.tokenOf('stranger')).repos.get(at), 404);
});

test('serves files and branches whose names hold slashes', async () => {
  const { github, api } = await setUp();
  const sha = github.as('developer').commit({ 'docs/説明.md': 'こんにちは' }, { branch: 'docs/日本語' });
  const { data } = await api.repos.getContent({ ...at, path: 'docs/説明.md', ref: 'docs/日本語' });
  expect(Buffer.from(data.content, 'base64').toString()).toBe('こんにちは');
  await expectRefusal(api.repos.getContent({ ...at, path: 'docs/説明.md' }), 404);
  expect((await api.repos.getBranch({ ...at, branch: 'docs/日本語' })).data.commit.sha).toBe(sha);
  expect((await api.git.getRef({ ...at, ref: 'heads/docs/日本語' })).data.object.sha).toBe(sha);
  expect((await api.repos.getCommit({ ...at, ref: 'docs/日本語' })).data.sha).toBe(sha);
});

test('an issue may have no body and no author', async () => {
  const { github, api } = await setUp();
  github.as('stranger').openIssue({ title: '合計が違う', labels: ['urgent'] }).user = null;
  expect((await api.issues.get(first)).data).toMatchObject({ title: '合計が違う', body: null, user: null, labels: [] });
});

test('labels are unique without case, short, and leave events', async () => {
  const { github, api } = await setUp();
  github.as('developer').openIssue({ title: 'A', labels: ['Bug'] });
  await expectRefusal(api.issues.createLabel({ ...at, name: 'BUG' }), 422, 'already_exists');
  await expectRefusal(api.issues.createLabel({ ...at, name: 'x'.repeat(51) }), 422, 'too long');
  await expectRefusal(api.issues.createLabel({ ...at, name: 'x', color: '#ffffff' }), 422, 'color');
  await api.issues.addLabels({ ...first, labels: ['bug', '➡️ a/b'] });
  await api.issues.removeLabel({ ...first, name: '➡️ a/b' });
  await expectRefusal(api.issues.removeLabel({ ...first, name: '➡️ a/b' }), 404);
  expect(() => github.as('stranger').label(1, 'Bug')).toThrow('not accessible');
  const { data } = await api.issues.listEvents(first);
  expect(data.map(({ actor, event, label }) => `${actor.login} ${event} ${label.name}`)).toEqual([
    'developer labeled Bug',
    'agent labeled ➡️ a/b',
    'agent unlabeled ➡️ a/b',
  ]);
});

test('comments come in pages, and have a limit', async () => {
  const { github, api } = await setUp();
  github.as('developer').openIssue({ title: 'A' });
  const bodies = Array.from({ length: 205 }, (_, index) => `${index}`);
  for (const body of bodies) github.as('stranger').comment(1, body);
  expect((await api.issues.listComments(first)).data).toHaveLength(30);
  const all = await api.paginate(api.issues.listComments, { ...first, per_page: 500 });
  expect(all.map(({ body }) => body)).toEqual(bodies);
  expect(github.requests).toHaveLength(4);
  await api.issues.createComment({ ...first, body: 'あ'.repeat(65_536) });
  await expectRefusal(api.issues.createComment({ ...first, body: 'a'.repeat(65_537) }), 422, 'too long');
  await expectRefusal(api.issues.createComment({ ...first, body: ' ' }), 422);
});

test('a request that departs from the description is refused and reported', async () => {
  const { github, api } = await setUp();
  await expectRefusal(api.issues.create({ ...at, body: 'No title' }), 422, 'title');
  await expectRefusal(api.issues.create({ ...at, title: 'A', lables: [] }), 422, 'lables');
  await expectRefusal(api.issues.listForRepo({ ...at, state: 'merged' }), 422, 'state');
  await expectRefusal(api.repos.listTags(at), 404, 'does not serve');
  expect(github.problems.splice(0)).toHaveLength(4);
});

test('so is a reply', async () => {
  const { github, api } = await setUp();
  github.as('developer').openIssue({ title: 'A' }).invented = true;
  await expectRefusal(api.issues.get(first), 500, 'invented');
  expect(github.problems.splice(0)).toHaveLength(1);
});
