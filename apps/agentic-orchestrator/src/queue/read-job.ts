import { type JobRecord, RECORD_VERSION } from '@troika-mcp/core/jobs';
import { clip } from '@troika-mcp/core/validation';
import type { Kysely, Selectable } from 'kysely';
import type { Tables } from '../journal/tables.ts';
import type { Result } from '../operations/operation.ts';
import { resultOfAll } from '../operations/run-outcome.ts';
import { countWorkers } from '../worker/seat.ts';
import type { QueuedRun } from './run-queue.ts';

const DETAIL_LIMIT = 120;
const NO_WORKER = 'no worker is running for this repository: start "agentic-orchestrator worker"';

export type Line = Selectable<Tables['job_lines']>;

/** A shared job at one moment. */
export interface Snapshot {
  repository: string;
  record: JobRecord;
  /** Once every issue has ended. */
  result: Result | undefined;
  /** Why nothing is happening, if someone must act. */
  obstacle: string | undefined;
  activity: string | undefined;
}

function standingOf(
  runs: QueuedRun[],
  cancelled: string | null,
  result: Result | undefined,
): Pick<JobRecord, 'state' | 'verdict'> {
  if (!result) return { state: runs.some(({ state }) => state === 'running') ? 'running' : 'queued' };
  if (cancelled && !result.ok) return { state: 'cancelled', verdict: cancelled };
  return { state: result.ok ? 'succeeded' : 'failed', verdict: result.verdict };
}

export async function readJob(db: Kysely<Tables>, now: number, id: string): Promise<Snapshot | undefined> {
  const [job, runs, line] = await Promise.all([
    db.selectFrom('shared_jobs').selectAll().where('id', '=', id).executeTakeFirst(),
    db.selectFrom('queued_runs').selectAll().where('job_id', '=', id).orderBy('position').execute(),
    db
      .selectFrom('job_lines')
      .select('text')
      .where('job_id', '=', id)
      .orderBy('id', 'desc')
      .limit(1)
      .executeTakeFirst(),
  ]);
  if (!job) return undefined;
  const { repository, cancelled } = job;
  const outcomes = runs.flatMap(({ issue, outcome }) => (outcome ? { issue, ...JSON.parse(outcome) } : []));
  const result = outcomes.length === runs.length ? resultOfAll(outcomes) : undefined;
  // A record's times are compared with this machine's clock.
  const skew = Date.now() - now;
  const starts = runs.flatMap(({ started_at }) => started_at ?? []);
  const record: JobRecord = {
    ...{ version: RECORD_VERSION, id, tool: 'agentic_run', cwd: '', owner: { pid: 0 } },
    detail: clip(
      `${repository.replace(/^[^/]*\//, '')} ${runs.map(({ issue }) => `#${issue}`).join(' ')}`,
      DETAIL_LIMIT,
    ),
    ...standingOf(runs, cancelled, result),
    createdAt: job.created_at + skew,
    ...(starts.length > 0 && { startedAt: Math.min(...starts) + skew }),
    ...(result && { endedAt: Math.max(...runs.map(({ ended_at }) => ended_at ?? 0)) + skew }),
  };
  const obstacle = !result && (await countWorkers(db, now, repository)) === 0 ? NO_WORKER : undefined;
  return { repository, record, result, obstacle, activity: cancelled ? 'being cancelled' : (obstacle ?? line?.text) };
}

export function readLines(db: Kysely<Tables>, job: string, after: Line | undefined): Promise<Line[]> {
  const lines = db.selectFrom('job_lines').selectAll().where('job_id', '=', job);
  return lines
    .where('id', '>', after?.id ?? 0)
    .orderBy('id')
    .execute();
}
