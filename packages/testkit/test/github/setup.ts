import { Octokit } from '@octokit/rest';
import { expect, onTestFinished } from 'vitest';
import { startGitHub } from '../../src/github/index.ts';

export const at = { owner: 'example', repo: 'shop' };
const silent = { debug() {}, info() {}, warn() {}, error() {} };

export const clientFor = (baseUrl, auth) => new Octokit({ baseUrl, auth, log: silent });

export async function setUp(options = {}) {
  const github = await startGitHub(options);
  onTestFinished(async () => {
    await github.close();
    expect(github.problems).toEqual([]);
  });
  return {
    github,
    api: clientFor(github.apiUrl, github.token),
    bot: clientFor(github.apiUrl, github.installationToken),
  };
}

export async function expectRefusal(request, status, text = '') {
  await expect(request).rejects.toMatchObject({ status, message: expect.stringContaining(text) });
}
