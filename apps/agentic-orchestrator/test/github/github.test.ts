import { startGitHub } from '@troika-mcp/testkit/github';
import { expect, onTestFinished, test } from 'vitest';
import { GitHub } from '../../src/github/github.ts';

async function connect(permissions?) {
  const server = await startGitHub();
  onTestFinished(() => server.close());
  const github = new GitHub({
    token: server.tokenOf('agent', permissions),
    apiUrl: server.apiUrl,
    repository: { owner: 'example', repo: 'shop' },
    signal: new AbortController().signal,
    permitWrite: async () => {},
  });
  return { server, github };
}

const createLabel = (api, repo) => api.issues.createLabel({ ...repo, name: 'new' });

test('the GitHub that agents are handed reads, and cannot write', async () => {
  const { server, github } = await connect();
  await github.readOnly().request((api, repo) => api.repos.get(repo));
  await expect(github.readOnly().request(createLabel)).rejects.toMatchObject({ code: 'NOT_PERMITTED' });
  expect(server.writes).toEqual([]);
});

test('a request names its version of the API, and a refusal the permission that is missing', async () => {
  const { server, github } = await connect({ 'pull-requests': 'write' });
  await expect(github.request(createLabel)).rejects.toMatchObject({ next: expect.stringContaining('issues=write') });
  expect(server.requests).toMatchObject([{ apiVersion: '2022-11-28' }]);
});

test('a cut connection is tried again, and a refusal is not', async () => {
  const { server, github } = await connect();
  server.fail('issues.createLabel', { status: 0 });
  await github.request(createLabel);
  await expect(github.request(createLabel)).rejects.toMatchObject({ code: 'GITHUB_ERROR', status: 422 });
  expect(server.writes).toHaveLength(3);
});
