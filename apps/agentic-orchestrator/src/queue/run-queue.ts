import { TroikaError } from '@troika-mcp/core/validation';
import { WorkQueue } from '@troika-mcp/store';
import type { Kysely, Selectable, Updateable } from 'kysely';
import { revoke } from '../journal/lease.ts';
import { SCHEMA } from '../journal/shared-tables.ts';
import type { Tables } from '../journal/tables.ts';
import { labelOf, type Outcome, stoppedBy } from '../operations/run-outcome.ts';

export type QueuedRun = Selectable<Tables['queued_runs']>;
export type RunKey = Pick<QueuedRun, 'job_id' | 'issue'>;

export const cancellation = (verdict: string): TroikaError =>
  new TroikaError('CANCELLED', `The job was stopped: ${verdict}.`);

/** One repository's queued runs, within one write. pg-boss keeps their order, and `queued_runs` their state. */
export class RunQueue {
  readonly tickets: WorkQueue<RunKey>;
  readonly #db: Kysely<Tables>;
  readonly #now: number;

  static async of(db: Kysely<Tables>, now: number, repository: string): Promise<RunQueue> {
    return new RunQueue(db, now, await WorkQueue.open(db, SCHEMA, repository));
  }

  private constructor(db: Kysely<Tables>, now: number, tickets: WorkQueue<RunKey>) {
    this.#db = db;
    this.#now = now;
    this.tickets = tickets;
  }

  async start(run: QueuedRun, holder: string, worker: string): Promise<void> {
    await this.#update(
      run,
      { state: 'running', holder, started_at: run.started_at ?? this.#now },
      `taken by ${worker}`,
    );
  }

  /** Another worker may take it, unless its job has been cancelled meanwhile. */
  async putBack(run: QueuedRun, reason: string): Promise<void> {
    const job = this.#db.selectFrom('shared_jobs').select('cancelled').where('id', '=', run.job_id);
    const { cancelled } = await job.executeTakeFirstOrThrow();
    if (cancelled) return this.end(run, stoppedBy(cancellation(cancelled)));
    await revoke(this.#db, run.holder);
    if (run.ticket) await this.tickets.putBack(run.ticket);
    await this.#update(run, { state: 'queued', holder: null, losses: run.losses }, `queued again: ${reason}`);
  }

  async end(run: QueuedRun, outcome: Outcome): Promise<void> {
    await revoke(this.#db, run.holder);
    if (run.ticket) await this.tickets.remove(run.ticket);
    const ending = { state: 'ended', holder: null, ended_at: this.#now, outcome: JSON.stringify(outcome) } as const;
    await this.#update(run, ending, `ended: ${labelOf(outcome)}`);
  }

  async #update({ job_id, issue }: RunKey, change: Updateable<Tables['queued_runs']>, news: string): Promise<void> {
    const row = this.#db.updateTable('queued_runs').where(({ and }) => and({ job_id, issue }));
    await row.set(change).execute();
    await this.#db
      .insertInto('job_lines')
      .values({ job_id, text: `#${issue} ${news}`, is_milestone: 1 })
      .execute();
  }
}

/** A repository's runs in one of these states. */
export function runsOf(
  db: Kysely<Tables>,
  repository: string,
  ...states: QueuedRun['state'][]
): Promise<(QueuedRun & { cancelled: string | null })[]> {
  return db
    .selectFrom('queued_runs')
    .innerJoin('shared_jobs', 'id', 'job_id')
    .selectAll('queued_runs')
    .select('cancelled')
    .where('repository', '=', repository)
    .where('state', 'in', states)
    .execute();
}
