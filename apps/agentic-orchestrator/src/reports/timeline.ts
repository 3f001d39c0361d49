import type { Kysely } from 'kysely';
import { environmentLease, isHeld, issueLease } from '../journal/lease.ts';
import type { StepOutcome, Tables } from '../journal/tables.ts';

export interface StepEntry {
  agent: string;
  step: string;
  outcome: StepOutcome;
  started_at: string;
  /** Null for a step that has not ended. */
  seconds: number | null;
  model_calls: number;
  tokens: number;
  error: string | null;
}

/** One read of the journal, and its clock. */
export interface Snapshot {
  db: Kysely<Tables>;
  now: number;
}

export const isIssueHeld = ({ db, now }: Snapshot, { repository, issue }: Tables['runs']): Promise<boolean> =>
  isHeld(db, issueLease(repository, issue), now);

/** A killed process leaves its step open until the next run. A deployment's step is named for its environment. */
async function outcomeOf(snapshot: Snapshot, run: Tables['runs'], step: Tables['steps']): Promise<StepOutcome> {
  if (step.outcome !== 'running') return step.outcome;
  const isLive =
    step.agent === 'deployment'
      ? isHeld(snapshot.db, environmentLease(run.repository, step.name), snapshot.now)
      : isIssueHeld(snapshot, run);
  return (await isLive) ? 'running' : 'interrupted';
}

/** A run's steps, and then the deployments of its pull request, which are runs of their own. */
export async function timelineOf(snapshot: Snapshot, run: Tables['runs'], pull?: number): Promise<StepEntry[]> {
  const { db } = snapshot;
  const ofPull = db.selectFrom('runs').select('id').where('repository', '=', run.repository);
  const deployments = pull ? await ofPull.where('issue', '=', pull).execute() : [];
  const runs = [run, ...deployments].map(({ id }) => id);
  const steps = await db.selectFrom('steps').selectAll().where('run_id', 'in', runs).orderBy('started_at').execute();
  return Promise.all(
    steps.map(async (step) => ({
      agent: step.agent,
      step: step.name,
      outcome: await outcomeOf(snapshot, run, step),
      started_at: new Date(step.started_at).toISOString(),
      seconds: step.ended_at === null ? null : (step.ended_at - step.started_at) / 1000,
      model_calls: step.model_calls,
      tokens: step.input_tokens + step.output_tokens + step.cache_read_tokens + step.cache_write_tokens,
      error: step.error,
    })),
  );
}
