import { TroikaError } from '@troika-mcp/core/validation';
import { GitError } from '../git/run-git.ts';
import { probe, reportedIds } from './health.ts';
import { type Entry, endsHealthy, lastHealthy } from './ledger.ts';
import { type Site, short } from './site.ts';

/** A version page may hold other words that look like a commit's id. */
const MOST_LOOKUPS = 20;

async function reportedCommit({ session, settings }: Site, history: readonly Entry[]): Promise<string | undefined> {
  const ids = await reportedIds(settings, session.signal);
  const recorded = history.find(({ commit }) => ids.some((id) => commit.startsWith(id)));
  if (recorded) return recorded.commit;
  for (const id of ids.slice(0, MOST_LOOKUPS)) {
    const commit = await session.clone.find(`${id}^{commit}`);
    if (commit) return commit;
  }
  return undefined;
}

async function mergeBase({ session }: Site, one: string, other: string): Promise<string | undefined> {
  return session.clone.git(['merge-base', one, other]).catch((error: unknown) => {
    if (error instanceof GitError && error.exitCode === 1) return undefined;
    throw error;
  });
}

/** Live may be an approved head that is never merged as it is, so only its merged part has to be kept. */
async function requireNotOlder(site: Site, commit: string, live: string): Promise<void> {
  // What GitHub no longer has is on no branch, and so cannot be ahead.
  if (!(await site.session.remote.fetchCommit(live))) return;
  const what = `${short(live)}, which is live on ${site.name}`;
  if ((await mergeBase(site, commit, live)) === commit) {
    throw new TroikaError('OLDER_THAN_LIVE', `${short(commit)} is older than ${what}.`, {
      next: 'To go back, merge a revert.',
    });
  }
  const merged = await mergeBase(site, live, site.tip);
  if (!merged || (await mergeBase(site, commit, merged)) === merged) return;
  throw new TroikaError('BEHIND_LIVE', `${short(commit)} lacks merged commits of ${what}.`, {
    next: 'Merge the pull request, or update its branch and have it approved again.',
  });
}

/** Not the commits inside a merged branch, which nobody accepted one by one. */
async function hasBeenTip({ session, tip }: Site, commit: string): Promise<boolean> {
  return (await session.clone.git(['rev-list', '--first-parent', tip, '--not', `${commit}^@`])).includes(commit);
}

/** What to go back to if `commit` fails: the last healthy deployment, unless a person has since put another in place. */
export async function fallbackFor(site: Site, commit: string, history: readonly Entry[]): Promise<string | undefined> {
  const recorded = lastHealthy(history)?.commit;
  const live = await reportedCommit(site, history);
  if (!live || live === recorded || live === commit) return recorded;
  const hasFailed = history.some((entry) => entry.commit === live && entry.state === 'failed');
  if (hasFailed || !(await hasBeenTip(site, live))) return recorded;
  return (await probe(site.settings, live, site.session.signal)) ? recorded : live;
}

/** Refuses a commit that would set the environment back. Gives the one that is live. */
export async function requireNotBehind(
  site: Site,
  commit: string,
  history: readonly Entry[],
): Promise<string | undefined> {
  const live = (await reportedCommit(site, history)) ?? lastHealthy(history)?.commit;
  if (live && live !== commit) await requireNotOlder(site, commit, live);
  return live;
}

/** Refuses likewise, and says whether the commit is live and answering already. */
export async function compareWithLive(site: Site, commit: string, history: readonly Entry[]): Promise<boolean> {
  if ((await requireNotBehind(site, commit, history)) !== commit) return false;
  return (
    lastHealthy(history)?.commit === commit &&
    endsHealthy(history) &&
    !(await probe(site.settings, commit, site.session.signal))
  );
}
