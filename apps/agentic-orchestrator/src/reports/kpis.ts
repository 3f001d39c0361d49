import { type Kysely, sql } from 'kysely';
import type { JournalStore } from '../journal/open-store.ts';
import type { Tables } from '../journal/tables.ts';
import { NO_TOKENS, type Tokens } from '../model/tokens.ts';
import { PERIOD_HOURS, type Period } from './periods.ts';

const TARGETS = {
  issue: { title: 'IssueAgent', seconds: 5, successRate: 99 },
  coordinator: { title: 'CoordinatorAgent', seconds: 10, successRate: 95 },
  codegen: { title: 'CodeGenAgent', seconds: 30, successRate: 90 },
  review: { title: 'ReviewAgent', seconds: 20, successRate: 98 },
  pr: { title: 'PRAgent', seconds: 15, successRate: 99 },
  deployment: { title: 'DeploymentAgent', seconds: 120, successRate: 95 },
};
type Target = (typeof TARGETS)['issue'];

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
  tokens: Tokens;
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

const NO_STEPS = { runs: 0, succeeded: 0, failed: 0, times: null, calls: 0, ...NO_TOKENS };
type Totals = Omit<typeof NO_STEPS, 'times'> & {
  /** The milliseconds of each step that succeeded, with commas between. */
  times: string | null;
};

/** One pass, in SQL that both databases know. SQLite has no percentile, and a sort for one costs more than this list. */
function totalsByAgent(
  db: Kysely<Tables>,
  since: number,
  repository?: string,
): Promise<(Totals & { agent: string })[]> {
  const ownRuns = db
    .selectFrom('runs')
    .select('id')
    .where('repository', '=', repository ?? '');
  return db
    .selectFrom('steps')
    .where('started_at', '>=', since)
    .$if(repository !== undefined, (steps) => steps.where('run_id', 'in', ownRuns))
    .groupBy('agent')
    .select(({ fn }) => [
      'agent',
      fn.countAll<number>().as('runs'),
      fn.countAll<number>().filterWhere('outcome', '=', 'succeeded').as('succeeded'),
      fn.countAll<number>().filterWhere('outcome', '=', 'failed').as('failed'),
      sql<string | null>`string_agg(cast(ended_at - started_at as text), ',') filter (where outcome = 'succeeded')`.as(
        'times',
      ),
      fn.sum<number>('model_calls').as('calls'),
      fn.sum<number>('input_tokens').as('input'),
      fn.sum<number>('output_tokens').as('output'),
      fn.sum<number>('cache_read_tokens').as('cacheRead'),
      fn.sum<number>('cache_write_tokens').as('cacheWrite'),
    ])
    .execute();
}

/** Cut, not rounded, so that a rate which misses its target never reads as equal to it. */
const percentage = (part: number, whole: number): number | null =>
  whole === 0 ? null : Math.floor((1000 * part) / whole) / 10;

function kpisOf(target: Target, totals: Totals): AgentKpis {
  const { runs, succeeded, failed, input, output, cacheRead, cacheWrite } = totals;
  const times = new Float64Array(JSON.parse(`[${totals.times ?? ''}]`)).sort();
  const mean = succeeded === 0 ? null : Math.round(times.reduce((sum, ms) => sum + ms, 0) / succeeded) / 1000;
  // By nearest rank.
  const p95 = times.at(-1 - Math.floor(succeeded / 20));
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
    model_calls: totals.calls,
    tokens: { input, output, cacheRead, cacheWrite },
    cache_hit_rate: percentage(cacheRead, input + cacheRead + cacheWrite),
  };
}

/** The steps that began within `period`, by the database's clock. Times are of those that succeeded. */
export function collectKpis(store: JournalStore, period: Period, repository: string | undefined): Promise<Kpis> {
  return store.read(async (db, now) => {
    const since = now - PERIOD_HOURS[period] * 3_600_000;
    const totals = await totalsByAgent(db, since, repository);
    const agents = Object.entries(TARGETS).map(([name, target]) =>
      kpisOf(target, totals.find(({ agent }) => agent === name) ?? NO_STEPS),
    );
    const [from, to] = [new Date(since).toISOString(), new Date(now).toISOString()];
    return { period, from, to, repository: repository ?? null, agents };
  });
}
