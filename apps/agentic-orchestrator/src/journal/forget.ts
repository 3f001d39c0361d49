import type { Kysely } from 'kysely';
import { RESUMABLE, type Tables } from './tables.ts';

export const DAY_MS = 86_400_000;
/** Idle days. The KPIs look back 30 at most. */
export const JOURNAL_DAYS = { finished: 90, unfinished: 365 };
const LEASE_DAYS = 7;

/** Deletes the runs of every repository that have been idle too long, and the leases of processes long gone. */
export async function forgetOld(db: Kysely<Tables>, now: number, hasCommits: boolean): Promise<void> {
  const ago = (days: number): number => now - days * DAY_MS;
  const old = db
    .selectFrom('runs')
    .select('id')
    .where('updated_at', '<', ago(JOURNAL_DAYS.finished))
    .where((is) => is('state', 'not in', RESUMABLE).or('updated_at', '<', ago(JOURNAL_DAYS.unfinished)));
  if (hasCommits) await db.deleteFrom('commits').where('run_id', 'in', old).execute();
  await db.deleteFrom('results').where('run_id', 'in', old).execute();
  await db.deleteFrom('steps').where('run_id', 'in', old).execute();
  await db.deleteFrom('runs').where('id', 'in', old).execute();
  await db.deleteFrom('leases').where('expires_at', '<', ago(LEASE_DAYS)).execute();
}
