import { RETENTION } from '@troika-mcp/core/jobs';
import { TroikaError } from '@troika-mcp/core/validation';
import type { Kysely } from 'kysely';
import { PRIORITIES } from '../agents/issue/label-set.ts';
import { DAY_MS } from '../journal/forget.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { Tables } from '../journal/tables.ts';
import { stoppedBy } from '../operations/run-outcome.ts';
import type { Ranked } from './priority.ts';
import { RunQueue, runsOf } from './run-queue.ts';

async function prune(db: Kysely<Tables>, now: number): Promise<void> {
  const oldestKept = now - RETENTION.days * DAY_MS;
  const wanted = db
    .selectFrom('queued_runs')
    .select('job_id')
    .where((is) => is('ended_at', 'is', null).or('ended_at', '>', oldestKept));
  await db.deleteFrom('shared_jobs').where('created_at', '<', oldestKept).where('id', 'not in', wanted).execute();
}

async function refuseDoubles(db: Kysely<Tables>, repository: string, issues: readonly Ranked[]): Promise<Ranked[]> {
  const open = new Map((await runsOf(db, repository, 'queued', 'running')).map((run) => [run.issue, run]));
  return issues.map((entry) => {
    const { request } = entry;
    const other = open.get(request.issue);
    if (!other) return entry;
    const cause = `Issue #${request.issue} is ${other.state} already, as ${other.job_id}.`;
    return { request, refusal: stoppedBy(new TroikaError('BUSY', cause, { next: 'Await that job, or cancel it.' })) };
  });
}

/** Makes the job and queues its issues, all or nothing. Doing it again changes nothing. */
export function submit(
  store: JournalStore,
  job_id: string,
  repository: string,
  issues: readonly Ranked[],
): Promise<void> {
  return store.write(async (db, now) => {
    if (await db.selectFrom('shared_jobs').select('id').where('id', '=', job_id).executeTakeFirst()) return;
    await prune(db, now);
    const entries = await refuseDoubles(db, repository, issues);
    const { tickets } = await RunQueue.of(db, now, repository);
    const added = await tickets.add(
      entries.flatMap((entry) =>
        entry.refusal
          ? []
          : { data: { job_id, issue: entry.request.issue }, priority: -PRIORITIES.indexOf(entry.priority) },
      ),
    );
    const rows = entries.map(({ request, refusal }, position) => ({
      ...{ job_id, issue: request.issue, position, request: JSON.stringify(request) },
      ...(refusal
        ? { state: 'ended' as const, ended_at: now, outcome: JSON.stringify(refusal) }
        : { state: 'queued' as const, ticket: added.find(({ data }) => data.issue === request.issue)?.id }),
    }));
    const lines = entries.map((entry) => {
      const news = entry.refusal ? 'not queued' : `queued as ${entry.priority} in ${job_id}`;
      return { job_id, text: `#${entry.request.issue} ${news}`, is_milestone: 1 };
    });
    await db.insertInto('shared_jobs').values({ id: job_id, repository, created_at: now }).execute();
    await db.insertInto('queued_runs').values(rows).execute();
    await db.insertInto('job_lines').values(lines).execute();
  });
}
