import type { Clone } from '../clone/clone.ts';
import { DAY_MS, JOURNAL_DAYS } from '../journal/forget.ts';
import type { JournalStore } from '../journal/open-store.ts';
import { RESUMABLE } from '../journal/tables.ts';
import type { Brief } from './brief.ts';
import { commitIn, type Results } from './results.ts';
import type { Session } from './session.ts';

/** As long as an unfinished run, so that those of another journal on this machine are safe too. */
const CLONE_DAYS = JOURNAL_DAYS.unfinished;

/** What the repository's unfinished runs build on, or have made. */
function commitsInUse(store: JournalStore, repository: string): Promise<string[]> {
  return store.read(async (db) => {
    const unfinished = db.selectFrom('runs').where('repository', '=', repository).where('state', 'in', RESUMABLE);
    const briefs = (await unfinished.select('brief').execute()).map(({ brief }): Brief => JSON.parse(brief));
    const results = await db.selectFrom('results').selectAll().where('run_id', 'in', unfinished.select('id')).execute();
    return [
      ...briefs.flatMap(({ baseCommit, startCommit }) => [baseCommit, startCommit]),
      ...results.flatMap(({ name, value }) => commitIn(name as keyof Results, JSON.parse(value)) ?? []),
    ];
  });
}

async function keeping(clone: Clone, commits: ReadonlySet<string>): Promise<[ref: string, command: string][]> {
  const found = await clone.git(['cat-file', '--batch-check'], { input: [...commits].join('\n') });
  const present = found.match(/^\w+(?= commit )/gm) ?? [];
  return present.map((commit) => [`refs/agentic/commits/${commit}`, `update refs/agentic/commits/${commit} ${commit}`]);
}

async function dropping(clone: Clone, kept: ReadonlySet<string>): Promise<[ref: string, command: string][]> {
  const refs = await clone.git(['for-each-ref', '--format=%(committerdate:unix) %(objectname) %(refname)']);
  return [...refs.matchAll(/^(\d+) (\w+) (.+)$/gm)].flatMap(([, seconds, commit = '', ref = '']) =>
    Date.now() - Number(seconds) * 1000 > CLONE_DAYS * DAY_MS && !kept.has(commit)
      ? [[ref, `delete ${ref} ${commit}`]]
      : [],
  );
}

/** Drops the refs to old commits, and has git remove what nothing has needed for as long. */
export async function tidyClone({ clone, target, signal }: Session, store: JournalStore): Promise<void> {
  const inUse = new Set(await commitsInUse(store, target.key));
  const changes = [...(await keeping(clone, inUse)), ...(await dropping(clone, inUse))];
  // A lock that a killed git left would otherwise stop this every time.
  for (const ref of ['packed-refs', ...changes.map(([name]) => name)]) await clone.unlock(ref);
  await clone.git(['update-ref', '--stdin'], { input: changes.map(([, command]) => `${command}\n`).join('') });
  await clone.git(['gc', '--quiet', '--cruft', `--prune=${CLONE_DAYS}.days.ago`], { signal });
}
