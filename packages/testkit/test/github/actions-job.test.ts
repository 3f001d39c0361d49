import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { actionsJob } from '../../src/github/index.ts';
import { setUp } from './setup.ts';

const payloadOf = (env) => JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8'));

test('a job gets its event, the installation token and a runner of its own', async () => {
  const { github } = await setUp();
  const developer = github.as('developer');
  developer.commit({ 'a.txt': 'a' }, { branch: 'fix' });
  const { number } = developer.openPull({ head: 'fix' });
  const comment = github.as('stranger').comment(number, '/agentic');
  const asked = actionsJob(github, 'issue_comment', { sender: 'stranger', action: 'created', number, comment });
  expect(payloadOf(asked)).toMatchObject({
    comment: { author_association: 'NONE' },
    issue: { number, pull_request: {} },
    repository: { default_branch: 'main' },
  });
  const sha = developer.merge(number);
  const merged = actionsJob(github, 'pull_request', { sender: 'developer', action: 'closed', number });
  expect(payloadOf(merged).pull_request).toMatchObject({ merged: true, merge_commit_sha: sha });
  expect(readFileSync(`${merged.GITHUB_WORKSPACE}/a.txt`, 'utf8')).toBe('a');
  expect(merged.GITHUB_TOKEN).toBe(github.installationToken);
  expect(merged.XDG_STATE_HOME).not.toBe(asked.XDG_STATE_HOME);
});
