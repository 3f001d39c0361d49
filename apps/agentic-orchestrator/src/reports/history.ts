import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { priorityName } from '../agents/issue/label-set.ts';
import { JOURNAL_DAYS } from '../journal/forget.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { RunState, Tables } from '../journal/tables.ts';
import type { Brief } from '../run/brief.ts';
import type { Results } from '../run/results.ts';
import { repositoryFolder } from '../settings/environment.ts';
import { type ReviewEntry, reviewsIn } from './reviews.ts';
import { isIssueHeld, type Snapshot, type StepEntry, timelineOf } from './timeline.ts';

type RunRow = Tables['runs'];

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

function transcriptsOf({ repository, id }: RunRow): string[] {
  const pathsIn = (folder: string): string[] =>
    (existsSync(folder) ? readdirSync(folder) : []).sort().map((name) => join(folder, name));
  const common = repositoryFolder(repository);
  return [common, ...pathsIn(join(common, 'workers'))].flatMap((home) =>
    pathsIn(join(home, 'runs', id, 'transcripts')),
  );
}

async function describe(snapshot: Snapshot, run: RunRow): Promise<Omit<History, 'other_runs'>> {
  const { db } = snapshot;
  const rows = await db.selectFrom('results').selectAll().where('run_id', '=', run.id).orderBy('name').execute();
  const results = new Map(rows.map(({ name, value }): [string, unknown] => [name, JSON.parse(value)]));
  const { analysis, pull } = Object.fromEntries(results) as Partial<Results>;
  const brief: Brief = JSON.parse(run.brief);
  const timeline = await timelineOf(snapshot, run, pull?.number);
  const isLive = timeline.some(({ outcome }) => outcome === 'running') || (await isIssueHeld(snapshot, run));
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
    timeline,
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
        ? `Its runs are ${runs.at(-1)?.sequence} to ${runs[0].sequence}.`
        : `A run on another machine is not recorded here, and a finished one is kept for ${JOURNAL_DAYS.finished} days.`;
      const which = sequence ? `run ${sequence}` : 'run';
      throw new TroikaError('NO_RUN', `The journal has no ${which} of ${repository}#${issue}.`, { next });
    }
    const others = runs.filter((each) => each !== run && each.steps);
    return {
      ...(await describe({ db, now }, run)),
      other_runs: others.map((each) => ({
        run: each.sequence,
        state: each.state,
        started_at: new Date(each.started_at).toISOString(),
      })),
    };
  });
}
