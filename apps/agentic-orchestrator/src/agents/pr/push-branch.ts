import { TroikaError } from '@troika-mcp/core/validation';
import { AUTHOR_EMAIL, type Clone } from '../../clone/clone.ts';
import type { Remote } from '../../clone/remote.ts';
import { placeOf } from '../../review/place.ts';
import { findSecretsInCommits } from '../../review/secrets.ts';

export interface Push {
  issue: number;
  branch: string;
  /** The parent of `commit`. */
  start: string;
  commit: string;
  /** Whether the branch already has a pull request, whose history must stay. */
  isRevision: boolean;
}

/** The last line of our commits, by which a branch is known to be ours. */
export const issueTrailer = (issue: number): string => `Agentic-Issue: ${issue}`;

/** Whether the branch holds nothing but an earlier attempt of ours at this issue. */
async function isOurLeftover(clone: Clone, { issue, start }: Push, tip: string): Promise<boolean> {
  const log = (...range: string[]): Promise<string> =>
    clone.git(['log', '-z', '--format=%ce %(trailers:key=Agentic-Issue,separator=%x20)', ...range]);
  const commits = `${await log('-1', tip)}${await log(`${start}..${tip}`)}`.split('\0').filter(Boolean);
  return commits.every((line) => line === `${AUTHOR_EMAIL} ${issueTrailer(issue)}`);
}

export async function requireNoSecrets(clone: Clone, { start, commit }: Pick<Push, 'start' | 'commit'>): Promise<void> {
  const places = (await findSecretsInCommits(clone, start, commit)).map(
    (secret) => placeOf(secret) || 'a commit message',
  );
  if (places.length === 0) return;
  throw new TroikaError(
    'SECRET_FOUND',
    `The change holds a secret, and was not pushed: ${places.slice(0, 10).join(', ')}.`,
    {
      next: 'Have CodeGen repair it, or restart the run.',
    },
  );
}

/** Never overwrites a commit that someone else made. */
export async function pushBranch(clone: Clone, remote: Remote, push: Push): Promise<void> {
  const { issue, branch, start, commit, isRevision } = push;
  const tip = await remote.fetch(branch, `refs/agentic/${issue}/head`);
  if (tip === commit) return;
  if (isRevision && tip !== start) {
    throw new TroikaError('BRANCH_MOVED', `Someone changed ${branch} during the run.`, {
      next: 'Run again to build on it.',
    });
  }
  if (!isRevision && tip !== undefined && !(await isOurLeftover(clone, push, tip))) {
    throw new TroikaError('BRANCH_TAKEN', `The branch ${branch} exists, and holds commits that are not ours.`, {
      next: 'Pass another branch_name.',
    });
  }
  await remote.push(commit, branch, tip);
}
