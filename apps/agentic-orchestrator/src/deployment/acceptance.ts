import { TroikaError } from '@troika-mcp/core/validation';
import { listReviews } from '../github/reviews.ts';
import type { Session } from '../run/session.ts';
import { hasBeenHealthy } from './ledger.ts';
import { type Site, short } from './site.ts';

export interface PullToDeploy {
  number: number;
  state: string;
  merged_at: string | null;
  merge_commit_sha: string | null;
  head: { sha: string };
  base: { ref: string };
}

/** A comment leaves its author's earlier verdict standing. */
const VERDICTS = ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'];

async function isApproved({ github, people }: Session, pull: PullToDeploy): Promise<boolean> {
  const verdicts = (await listReviews(github, pull.number)).filter(({ state }) => VERDICTS.includes(state));
  const newestOfEach = new Map(verdicts.map((review) => [review.user?.login, review]));
  for (const { state, commit_id, user } of newestOfEach.values()) {
    if (state === 'APPROVED' && commit_id === pull.head.sha && (await people.canWrite(user))) return true;
  }
  return false;
}

/** The commit of a pull request that a person has accepted for this environment. Anything else is refused. */
export async function acceptedCommit(site: Site, pull: PullToDeploy): Promise<string> {
  const { session, name, branch, environments } = site;
  const subject = `Pull request #${pull.number}`;
  // Otherwise a merge into an unprotected branch would do as acceptance.
  if (pull.base.ref !== branch) {
    throw new TroikaError('WRONG_BRANCH', `${subject} goes into ${pull.base.ref}, but ${name} comes from ${branch}.`);
  }
  // An open pull request has a merge_commit_sha too: GitHub's trial merge.
  const merged = pull.merged_at && pull.merge_commit_sha;
  if (!merged && pull.state !== 'open') throw new TroikaError('PULL_CLOSED', `${subject} was closed without a merge.`);

  if (name === 'staging') {
    if (merged || (await isApproved(session, pull))) return merged || pull.head.sha;
    const need = `to be merged, or approved at ${short(pull.head.sha)} by someone with write access`;
    throw new TroikaError('NOT_ACCEPTED', `${subject} waits ${need}.`, { next: 'Then run again.' });
  }
  if (!merged) throw new TroikaError('NOT_ACCEPTED', `${subject} waits to be merged.`, { next: 'Then run again.' });
  if (!environments.staging || (await hasBeenHealthy(session.github, 'staging', merged))) return merged;
  throw new TroikaError('NOT_STAGED', `The merge commit ${short(merged)} has not been healthy on staging.`, {
    next: 'Deploy it there first.',
  });
}
