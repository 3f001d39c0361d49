import { installWorkQueues, type Migration } from '@troika-mcp/store';
import type { Generated } from 'kysely';

export const SCHEMA = 'agentic_orchestrator';

/** What only a journal on PostgreSQL has. */
export interface SharedTables {
  /** The git objects of a commit that a run has made, less those of its start and of the run's earlier rows. */
  commits: { run_id: string; id: string; pack: Buffer };
  /** One call of `agentic_run`. */
  shared_jobs: {
    id: string;
    repository: string;
    created_at: number;
    /** Its verdict, once someone has cancelled it. */
    cancelled: string | null;
  };
  /** One issue of such a call. */
  queued_runs: {
    job_id: string;
    issue: number;
    position: number;
    /** JSON: what was asked. */
    request: string;
    state: 'queued' | 'running' | 'ended';
    /** Its id in pg-boss, unless it ended without being queued. */
    ticket: string | null;
    /** While it runs: the holder of the issue's lease. */
    holder: string | null;
    /** How many workers were lost while they ran it. */
    losses: Generated<number>;
    started_at: number | null;
    ended_at: number | null;
    /** JSON, once it has ended. */
    outcome: string | null;
  };
  /** A shared job's output. */
  job_lines: { id: Generated<number>; job_id: string; text: string; is_milestone: number };
}

export const addSharedTables: Migration = async (db, dialect) => {
  if (dialect !== 'postgres') return;
  const { schema } = db;
  await schema
    .createTable('commits')
    .addColumn('run_id', 'text', (column) => column.notNull().references('runs.id'))
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('pack', 'bytea', (column) => column.notNull())
    .addPrimaryKeyConstraint('commits_key', ['run_id', 'id'])
    .execute();
  await schema
    .createTable('shared_jobs')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('repository', 'text', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('cancelled', 'text')
    .execute();
  await schema
    .createTable('queued_runs')
    .addColumn('job_id', 'text', (column) => column.notNull().references('shared_jobs.id').onDelete('cascade'))
    .addColumn('issue', 'integer', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('request', 'text', (column) => column.notNull())
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('ticket', 'uuid')
    .addColumn('holder', 'text')
    .addColumn('losses', 'integer', (column) => column.notNull().defaultTo(0))
    .addColumn('started_at', 'bigint')
    .addColumn('ended_at', 'bigint')
    .addColumn('outcome', 'text')
    .addPrimaryKeyConstraint('queued_runs_key', ['job_id', 'issue'])
    .execute();
  await schema.createIndex('queued_runs_by_state').on('queued_runs').column('state').execute();
  // Writers take turns, so these ids are committed in order.
  await schema
    .createTable('job_lines')
    .addColumn('id', 'bigserial')
    .addColumn('job_id', 'text', (column) => column.notNull().references('shared_jobs.id').onDelete('cascade'))
    .addColumn('text', 'text', (column) => column.notNull())
    .addColumn('is_milestone', 'integer', (column) => column.notNull())
    .addPrimaryKeyConstraint('job_lines_key', ['job_id', 'id'])
    .execute();
  await installWorkQueues(db, SCHEMA);
};
