import { createEmulator } from 'emulate';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../src/loopback.ts';
import { at, clientFor, setUp } from './setup.ts';

const FIELDS = ['number', 'title', 'body', 'state', 'comments', 'name', 'color', 'event', 'login'];

/** What both must agree on: ids, times and addresses are each server's own. */
function essence(data) {
  if (Array.isArray(data)) return data.map(essence);
  if (!data) return data;
  const own = Object.fromEntries(FIELDS.filter((key) => key in data).map((key) => [key, data[key]]));
  return { ...own, user: essence(data.user), labels: essence(data.labels) };
}

async function converse(api) {
  const transcript = [];
  const ask = async (name, args) => {
    const reply = await api.issues[name]({ ...at, ...args }).catch(({ status }) => ({ status, headers: {} }));
    const hasNext = /rel="next"/.test(reply.headers.link);
    transcript.push({ name, status: reply.status, hasNext, data: essence(reply.data) });
    return reply.data;
  };
  const issue = { issue_number: 1 };
  await ask('createLabel', { name: '🐛 バグ', color: 'ff0000' });
  await ask('createLabel', { name: '🐛 バグ', color: '00ff00' });
  await ask('createLabel', { name: 'ready', color: '0000ff' });
  await ask('getLabel', { name: '🐛 バグ' });
  await ask('getLabel', { name: 'absent' });
  await ask('create', { title: '合計が違う', labels: ['🐛 バグ'] });
  await ask('create', { title: '' });
  await ask('addLabels', { ...issue, labels: ['ready'] });
  await ask('removeLabel', { ...issue, name: '🐛 バグ' });
  await ask('listLabelsOnIssue', issue);
  const comments = [];
  for (const body of ['one', 'two', 'three']) comments.push(await ask('createComment', { ...issue, body }));
  await ask('updateComment', { comment_id: comments[0].id, body: 'edited' });
  for (const page of [1, 2, 3]) await ask('listComments', { ...issue, per_page: 2, page });
  await ask('deleteComment', { comment_id: comments[1].id });
  await ask('getComment', { comment_id: comments[1].id });
  await ask('update', { ...issue, state: 'closed', body: 'Done' });
  await ask('listForRepo', {});
  await ask('listForRepo', { state: 'all', labels: 'ready' });
  await ask('get', { issue_number: 2 });
  return transcript;
}

test('agrees with an independent emulator on issues, labels and comments', async () => {
  const { api } = await setUp();
  const { url, close } = await listen(async () => {});
  await close();
  const emulator = await createEmulator({
    service: 'github',
    port: Number(new URL(url).port),
    seed: {
      tokens: { token: { login: 'agent', scopes: ['repo', 'user'] } },
      github: {
        users: [{ login: 'agent' }],
        orgs: [{ login: at.owner, members: [{ login: 'agent', role: 'admin' }] }],
        repos: [{ owner: at.owner, name: at.repo }],
      },
    },
  });
  onTestFinished(() => emulator.close());
  expect(await converse(api)).toEqual(await converse(clientFor(url, 'token')));
});
