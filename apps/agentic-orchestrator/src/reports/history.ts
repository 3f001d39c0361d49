import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import type { Kysely, Selectable } from 'kysely';
import { priorityName } from '../agents/issue/label-set.ts';
import { isHeld } from '../journal/lease.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { RunState, StepOutcome, Tables } from '../journal/tables.ts';
import type { Finding, ReviewOutput } from '../review/review-output.ts';
import type { Brief } from '../run/brief.ts';
import type { Results } from '../run/results.ts';
import { repositoryFolder } from '../run/session.ts';

type RunRow = Selectable<Tables['runs']>;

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

export interface ReviewEntry {
  commit: string;
  /** False for an attempt that was repaired or thrown away. */
  current: boolean;
  quality_score: number;
  passed: boolean;
  findings: Finding[];
}

export interface History {
  repository: string;
  issue_number: number;
  title: string;
  run: number;
  state: RunState | 'interrupted';
  error: string | null;
  triage: { priority: string; impact: string; questions: string[] } | null;
  pr_url: string | null;
  timeline: StepEntry[];
  reviews: ReviewEntry[];
  escalations: Results[`escalation:${number}`][];
  /** The files on this machine. */
  transcripts: string[];
  other_runs: { run: number; state: RunState; started_at: string }[];
}

const iso = (time: number): string => new Date(time).toISOString();

function entryOf(step: Tables['steps'], isLive: boolean): StepEntry {
  return {
    agent: step.agent,
    step: step.name,
    outcome: step.outcome === 'running' && !isLive ? 'interrupted' : step.outcome,
    started_at: iso(step.started_at),
    seconds: step.ended_at === null ? null : (step.ended_at - step.started_at) / 1000,
    model_calls: step.model_calls,
    tokens: step.input_tokens + step.output_tokens + step.cache_read_tokens + step.cache_write_tokens,
    error: step.error,
  };
}

/** One for each commit: the whole review, or the checks alone where no model read it. The current one comes first. */
function reviewsIn(results: Map<string, unknown>): ReviewEntry[] {
  const change = results.get('change') as Results['change'] | undefined;
  const byCommit = new Map<string, ReviewEntry>();
  for (const kind of ['measured', 'review']) {
    for (const [name, value] of results) {
      const [prefix, commit = ''] = name.split(':');
      if (prefix !== kind) continue;
      const { quality_score, passed, issues: findings } = value as ReviewOutput;
      byCommit.set(commit, { commit, current: commit === (change?.commit ?? commit), quality_score, passed, findings });
    }
  }
  return [...byCommit.values()].sort((a, b) => Number(b.current) - Number(a.current));
}

function transcriptsOf({ repository, id }: RunRow): string[] {
  const folder = join(repositoryFolder(repository), 'runs', id, 'transcripts');
  return (existsSync(folder) ? readdirSync(folder) : []).sort().map((name) => join(folder, name));
}

async function describe(db: Kysely<Tables>, run: RunRow, isLive: boolean): Promise<Omit<History, 'other_runs'>> {
  const steps = await db.selectFrom('steps').selectAll().where('run_id', '=', run.id).orderBy('started_at').execute();
  const rows = await db.selectFrom('results').selectAll().where('run_id', '=', run.id).orderBy('name').execute();
  const results = new Map(rows.map(({ name, value }): [string, unknown] => [name, JSON.parse(value)]));
  const { analysis, pull } = Object.fromEntries(results) as Partial<Results>;
  const brief: Brief = JSON.parse(run.brief);
  return {
    repository: run.repository,
    issue_number: run.issue,
    title: brief.issue.title,
    run: run.sequence,
    state: run.state === 'running' && !isLive ? 'interrupted' : run.state,
    error: run.error,
    triage: analysis
      ? { priority: priorityName(analysis.priority), impact: analysis.impact, questions: analysis.questions }
      : null,
    pr_url: pull?.url ?? null,
    timeline: steps.map((step) => entryOf(step, isLive)),
    reviews: reviewsIn(results),
    escalations: rows.filter(({ name }) => name.startsWith('escalation:')).map(({ value }) => JSON.parse(value)),
    transcripts: transcriptsOf(run),
  };
}

/** One run of an issue: the one numbered `sequence`, or else the newest in which an agent did anything. */
export function readHistory(
  store: JournalStore,
  repository: string,
  issue: number,
  sequence?: number,
): Promise<History> {
  return store.read(async (db, now) => {
    const runs = await db
      .selectFrom('runs')
      .selectAll()
      .select(({ selectFrom }) =>
        selectFrom('steps')
          .select(({ fn }) => fn.countAll<number>().as('count'))
          .whereRef('run_id', '=', 'runs.id')
          .as('steps'),
      )
      .where(({ and }) => and({ repository, issue }))
      .orderBy('sequence', 'desc')
      .execute();
    const run = sequence
      ? runs.find((each) => each.sequence === sequence)
      : (runs.find(({ steps }) => steps) ?? runs[0]);
    if (!run) {
      const next = runs[0]
        ? `Its runs are 1 to ${runs[0].sequence}.`
        : 'A run on another machine is not recorded here.';
      const which = sequence ? `run ${sequence}` : 'run';
      throw new TroikaError('NO_RUN', `The journal has no ${which} of ${repository}#${issue}.`, { next });
    }
    const isLive = run === runs[0] && (await isHeld(db, `${repository}#${issue}`, now));
    const others = runs.filter((each) => each !== run && each.steps);
    return {
      ...(await describe(db, run, isLive)),
      other_runs: others.map((each) => ({ run: each.sequence, state: each.state, started_at: iso(each.started_at) })),
    };
  });
}
