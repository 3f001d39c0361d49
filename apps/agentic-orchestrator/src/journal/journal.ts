import { randomBytes, randomUUID } from 'node:crypto';
import { addTokens, NO_TOKENS, type Tokens } from '../model/tokens.ts';
import { forgetOld } from './forget.ts';
import type { Lease } from './lease.ts';
import { RESUMABLE, type RunState, type StepOutcome, type Tables } from './tables.ts';

export interface RunRecord<Brief> {
  id: string;
  state: RunState;
  brief: Brief;
  results: Map<string, unknown>;
  tokens: Tokens;
  /** The agents that have been set to work. */
  agents: Set<string>;
}

export interface StepReport {
  outcome: StepOutcome;
  error?: string | undefined;
  modelCalls: number;
  tokens: Tokens;
  metrics: Record<string, number>;
}

type StepRow = Tables['steps'];

function tokensOf(step: StepRow): Tokens {
  const { input_tokens: input, output_tokens: output } = step;
  return { input, output, cacheRead: step.cache_read_tokens, cacheWrite: step.cache_write_tokens };
}

function columnsOf(report: StepReport): Omit<StepRow, 'id' | 'run_id' | 'agent' | 'name' | `${string}_at`> {
  const { outcome, error = null, modelCalls, tokens, metrics } = report;
  return {
    outcome,
    error,
    model_calls: modelCalls,
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    metrics: JSON.stringify(metrics),
  };
}

/** The runs of one issue, for the holder of its lease. Each write can be repeated without harm. */
export class Journal<Brief> {
  readonly #lease: Lease;
  readonly #issue: { repository: string; issue: number };
  readonly #hasCommits: boolean;

  constructor(lease: Lease, repository: string, issue: number) {
    this.#lease = lease;
    this.#issue = { repository, issue };
    this.#hasCommits = lease.store.dialect === 'postgres';
  }

  /** The newest run. Steps that it left open belonged to a process that is gone. */
  takeOver(): Promise<RunRecord<Brief> | undefined> {
    return this.#lease.write(async (db, now) => {
      const newest = db
        .selectFrom('runs')
        .selectAll()
        .where(({ and }) => and(this.#issue))
        .orderBy('sequence', 'desc');
      const run = await newest.limit(1).executeTakeFirst();
      if (!run) return undefined;
      // Or another process might forget it while this one takes it up.
      await db.updateTable('runs').set({ updated_at: now }).where('id', '=', run.id).execute();
      const open = db.updateTable('steps').where('run_id', '=', run.id).where('outcome', '=', 'running');
      await open.set({ outcome: 'interrupted' }).execute();
      const steps = await db.selectFrom('steps').selectAll().where('run_id', '=', run.id).execute();
      const results = await db.selectFrom('results').selectAll().where('run_id', '=', run.id).execute();
      return {
        id: run.id,
        state: run.state,
        brief: JSON.parse(run.brief),
        results: new Map(results.map(({ name, value }) => [name, JSON.parse(value)])),
        tokens: steps.map(tokensOf).reduce(addTokens, NO_TOKENS),
        agents: new Set(steps.map(({ agent }) => agent)),
      };
    });
  }

  /** For the holder of an environment's lease: what is still open there belonged to a process that is gone. */
  async closeDeployments(environment: string): Promise<void> {
    await this.#lease.write(async (db) => {
      const runs = db.selectFrom('runs').select('id').where('repository', '=', this.#issue.repository);
      const steps = await db
        .updateTable('steps')
        .set({ outcome: 'interrupted' })
        .where(({ and }) => and({ agent: 'deployment', name: environment, outcome: 'running' }))
        .where('run_id', 'in', runs)
        .returning('run_id')
        .execute();
      for (const { run_id } of steps) {
        await db.updateTable('runs').set({ state: 'superseded' }).where('id', '=', run_id).execute();
      }
    });
  }

  async startRun(brief: Brief): Promise<RunRecord<Brief>> {
    const id = `${this.#issue.issue}-${randomBytes(5).toString('hex')}`;
    await this.#lease.write(async (db, now) => {
      const { last } = await db
        .selectFrom('runs')
        .select(({ fn }) => fn.max<number | null>('sequence').as('last'))
        .where(({ and }) => and(this.#issue))
        .executeTakeFirstOrThrow();
      const run = { id, ...this.#issue, sequence: (last ?? 0) + 1, brief: JSON.stringify(brief) };
      await db
        .insertInto('runs')
        .values({ ...run, state: 'running', started_at: now, updated_at: now })
        .onConflict((clash) => clash.column('id').doNothing())
        .execute();
      await forgetOld(db, now, this.#hasCommits);
    });
    return { id, state: 'running', brief, results: new Map(), tokens: NO_TOKENS, agents: new Set() };
  }

  async updateRun({ id, state, brief }: RunRecord<Brief>, error: string | null = null): Promise<void> {
    const areCommitsSpent = this.#hasCommits && !RESUMABLE.includes(state);
    await this.#lease.write(async (db, now) => {
      await db
        .updateTable('runs')
        .set({ state, error, brief: JSON.stringify(brief), updated_at: now })
        .where('id', '=', id)
        .execute();
      if (areCommitsSpent) await db.deleteFrom('commits').where('run_id', '=', id).execute();
    });
  }

  async saveResult(run: string, name: string, result: unknown): Promise<void> {
    const value = JSON.stringify(result);
    await this.#lease.write((db) =>
      db
        .insertInto('results')
        .values({ run_id: run, name, value })
        .onConflict((clash) => clash.columns(['run_id', 'name']).doUpdateSet({ value }))
        .execute(),
    );
  }

  /** Gives the function that writes a new step's row: at its start, after each model call, and at its end. */
  stepWriter(run: string, agent: string, name: string): (report: StepReport) => Promise<void> {
    const id = randomUUID();
    return async (report) => {
      await this.#lease.write((db, now) => {
        const figures = { ...columnsOf(report), ended_at: report.outcome === 'running' ? null : now };
        return db
          .insertInto('steps')
          .values({ id, run_id: run, agent, name, started_at: now, ...figures })
          .onConflict((clash) => clash.column('id').doUpdateSet(figures))
          .execute();
      });
    };
  }
}
