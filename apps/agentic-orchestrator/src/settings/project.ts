import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { runGit } from '../git/run-git.ts';
import type { RepositoryName } from '../github/github.ts';
import { variable } from './environment.ts';

/** The last two parts of `owner/repo`, `git@host:owner/repo.git` or a URL. */
export function repositoryIn(text: string): RepositoryName | undefined {
  const [, owner, repo] = /(?:^|[:/])(\w[\w-]*)\/([\w.-]+?)(?:\.git)?\/?$/.exec(text) ?? [];
  return owner && repo && !/^\.+$/.test(repo) ? { owner, repo } : undefined;
}

/** The user's own copy of the repository, which is only ever read. */
export function checkoutFolder(workspace: string | undefined): string | undefined {
  const named = variable('GITHUB_REPOSITORY_PATH');
  if (!named) return workspace;
  if (statSync(named, { throwIfNoEntry: false })?.isDirectory()) return resolve(named);
  throw new TroikaError('BAD_SETTING', `GITHUB_REPOSITORY_PATH is ${named}, which is not a folder.`);
}

export async function originOf(checkout: string | undefined): Promise<RepositoryName | undefined> {
  if (!checkout) return undefined;
  return repositoryIn(await runGit(checkout, ['remote', 'get-url', 'origin'], { userConfig: true }).catch(() => ''));
}

export async function findRepository(checkout: string | undefined): Promise<RepositoryName> {
  const named = variable('GITHUB_REPOSITORY');
  const repository = named ? repositoryIn(named) : await originOf(checkout);
  if (repository) return repository;
  const cause = named
    ? 'GITHUB_REPOSITORY does not name a repository.'
    : `GITHUB_REPOSITORY is not set, and ${checkout ?? 'the workspace'} has no "origin" remote to take it from.`;
  throw new TroikaError('NO_REPOSITORY', cause, { next: 'Set it to owner/repo.' });
}
