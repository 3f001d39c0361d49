import { type Kysely, type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import type { JournalStore } from '../journal/open-store.ts';
import type { Tables } from '../journal/tables.ts';
import { PERIOD_HOURS, type Period } from './periods.ts';

const TARGETS = {
  issue: { title: 'IssueAgent', seconds: 5, successRate: 99 },
  coordinator: { title: 'CoordinatorAgent', seconds: 10, successRate: 95 },
  codegen: { title: 'CodeGenAgent', seconds: 30, successRate: 90 },
  review: { title: 'ReviewAgent', seconds: 20, successRate: 98 },
  pr: { title: 'PRAgent', seconds: 15, successRate: 99 },
  deployment: { title: 'DeploymentAgent', seconds: 120, successRate: 95 },
};
type Agent = keyof typeof TARGETS;

/** A figure is null where there was nothing to measure. Rates are percentages. */
export interface AgentKpis {
  agent: string;
  runs: number;
  succeeded: number;
  failed: number;
  /** Cancelled, interrupted or still running. These count in no time and no rate. */
  unfinished: number;
  mean_seconds: number | null;
  p95_seconds: number | null;
  target_seconds: number;
  time_met: boolean | null;
  success_rate: number | null;
  target_success_rate: number;
  success_met: boolean | null;
  model_calls: number;
  tokens: { input: number; output: number; cacheRead: number; cacheWrite: number };
  /** The share of prompt tokens that were read from the cache. */
  cache_hit_rate: number | null;
}

export interface Kpis {
  period: Period;
  from: string;
  to: string;
  /** Null for all that the journal holds. */
  repository: string | null;
  agents: AgentKpis[];
}

type Steps = SelectQueryBuilder<Tables, 'steps', object>;

const duration = sql<number>`ended_at - started_at`;
const total = (column: keyof Tables['steps']): RawBuilder<number> => sql`coalesce(sum(${sql.ref(column)}), 0)`;
/** Cut, not rounded, so that a rate which misses its target never reads as equal to it. */
const percentage = (part: number, whole: number): number | null =>
  whole === 0 ? null : Math.floor((1000 * part) / whole) / 10;

function stepsOf(db: Kysely<Tables>, agent: Agent, since: number, repository: string | undefined): Steps {
  const steps = db.selectFrom('steps').where('agent', '=', agent).where('started_at', '>=', since);
  if (repository === undefined) return steps;
  return steps.where('run_id', 'in', db.selectFrom('runs').select('id').where('repository', '=', repository));
}

/** By nearest rank, counted from the slow end so that only a twentieth must be kept in order. */
async function p95Ms(steps: Steps, succeeded: number): Promise<number | undefined> {
  const slowestFirst = steps.where('outcome', '=', 'succeeded').select(duration.as('ms')).orderBy('ms', 'desc');
  return (
    await slowestFirst
      .limit(1)
      .offset(Math.floor(succeeded / 20))
      .executeTakeFirst()
  )?.ms;
}

async function measure(agent: Agent, steps: Steps): Promise<AgentKpis> {
  const { runs, succeeded, failed, totalMs, calls, ...tokens } = await steps
    .select(({ fn }) => [
      fn.countAll<number>().as('runs'),
      fn.countAll<number>().filterWhere('outcome', '=', 'succeeded').as('succeeded'),
      fn.countAll<number>().filterWhere('outcome', '=', 'failed').as('failed'),
      fn.sum<number>(duration).filterWhere('outcome', '=', 'succeeded').as('totalMs'),
      total('model_calls').as('calls'),
      total('input_tokens').as('input'),
      total('output_tokens').as('output'),
      total('cache_read_tokens').as('cacheRead'),
      total('cache_write_tokens').as('cacheWrite'),
    ])
    .executeTakeFirstOrThrow();
  const target = TARGETS[agent];
  const mean = succeeded === 0 ? null : Math.round(totalMs / succeeded) / 1000;
  const p95 = await p95Ms(steps, succeeded);
  const rate = percentage(succeeded, succeeded + failed);
  return {
    agent: target.title,
    ...{ runs, succeeded, failed, unfinished: runs - succeeded - failed },
    mean_seconds: mean,
    p95_seconds: p95 === undefined ? null : p95 / 1000,
    target_seconds: target.seconds,
    time_met: mean === null ? null : mean <= target.seconds,
    success_rate: rate,
    target_success_rate: target.successRate,
    success_met: rate === null ? null : rate >= target.successRate,
    model_calls: calls,
    tokens,
    cache_hit_rate: percentage(tokens.cacheRead, tokens.input + tokens.cacheRead + tokens.cacheWrite),
  };
}

/** The steps that began within `period`, by the database's clock. Times are of those that succeeded. */
export function collectKpis(store: JournalStore, period: Period, repository: string | undefined): Promise<Kpis> {
  return store.read(async (db, now) => {
    const since = now - PERIOD_HOURS[period] * 3_600_000;
    const agents: AgentKpis[] = [];
    for (const agent of Object.keys(TARGETS) as Agent[]) {
      agents.push(await measure(agent, stepsOf(db, agent, since, repository)));
    }
    const [from = '', to = ''] = [since, now].map((time) => new Date(time).toISOString());
    return { period, from, to, repository: repository ?? null, agents };
  });
}
