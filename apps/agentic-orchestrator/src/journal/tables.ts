import type { Migration } from '@troika-mcp/store';
import { addSharedTables, type SharedTables } from './shared-tables.ts';

/** `running` is also what a killed process leaves. */
export type RunState =
  | 'running'
  | 'paused'
  | 'stopped'
  | 'needs_answers'
  | 'published'
  | 'unchanged'
  | 'inspected'
  | 'superseded'
  | 'deployed';

export const RESUMABLE: readonly RunState[] = ['running', 'paused', 'stopped', 'needs_answers'];

/** A step that its process never ended is marked `interrupted` by the next holder of the lease. */
export type StepOutcome = 'running' | 'succeeded' | 'failed' | 'cancelled' | 'interrupted';

/** Times are the database's, in milliseconds since 1970. */
export interface Tables extends SharedTables {
  runs: {
    id: string;
    /** `host/owner/repo`, in lower case. */
    repository: string;
    issue: number;
    /** Counts the runs of one issue, from 1. */
    sequence: number;
    state: RunState;
    /** JSON: what the run was asked, frozen at its start. */
    brief: string;
    error: string | null;
    started_at: number;
    updated_at: number;
  };
  /** One row each time an agent is set to work. */
  steps: {
    id: string;
    run_id: string;
    agent: string;
    name: string;
    outcome: StepOutcome;
    error: string | null;
    started_at: number;
    ended_at: number | null;
    model_calls: number;
    input_tokens: number;
    output_tokens: number;
    cache_read_tokens: number;
    cache_write_tokens: number;
    /** JSON: the agent's own figures, by name. */
    metrics: string;
  };
  /** What is finished and need not be done again, as JSON. */
  results: { run_id: string; name: string; value: string };
  leases: { name: string; holder: string; process: string; expires_at: number };
}

export const MIGRATIONS: Migration[] = [
  async ({ schema }) => {
    await schema
      .createTable('runs')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('repository', 'text', (column) => column.notNull())
      .addColumn('issue', 'integer', (column) => column.notNull())
      .addColumn('sequence', 'integer', (column) => column.notNull())
      .addColumn('state', 'text', (column) => column.notNull())
      .addColumn('brief', 'text', (column) => column.notNull())
      .addColumn('error', 'text')
      .addColumn('started_at', 'bigint', (column) => column.notNull())
      .addColumn('updated_at', 'bigint', (column) => column.notNull())
      .addUniqueConstraint('runs_of_issue', ['repository', 'issue', 'sequence'])
      .execute();
    await schema.createIndex('runs_by_time').on('runs').column('updated_at').execute();
    await schema
      .createTable('steps')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('run_id', 'text', (column) => column.notNull().references('runs.id'))
      .addColumn('agent', 'text', (column) => column.notNull())
      .addColumn('name', 'text', (column) => column.notNull())
      .addColumn('outcome', 'text', (column) => column.notNull())
      .addColumn('error', 'text')
      .addColumn('started_at', 'bigint', (column) => column.notNull())
      .addColumn('ended_at', 'bigint')
      .addColumn('model_calls', 'integer', (column) => column.notNull())
      .addColumn('input_tokens', 'bigint', (column) => column.notNull())
      .addColumn('output_tokens', 'bigint', (column) => column.notNull())
      .addColumn('cache_read_tokens', 'bigint', (column) => column.notNull())
      .addColumn('cache_write_tokens', 'bigint', (column) => column.notNull())
      .addColumn('metrics', 'text', (column) => column.notNull())
      .execute();
    await schema.createIndex('steps_of_run').on('steps').column('run_id').execute();
    await schema.createIndex('steps_by_time').on('steps').column('started_at').execute();
    await schema
      .createTable('results')
      .addColumn('run_id', 'text', (column) => column.notNull().references('runs.id'))
      .addColumn('name', 'text', (column) => column.notNull())
      .addColumn('value', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('results_key', ['run_id', 'name'])
      .execute();
    await schema
      .createTable('leases')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('holder', 'text', (column) => column.notNull())
      .addColumn('process', 'text', (column) => column.notNull())
      .addColumn('expires_at', 'bigint', (column) => column.notNull())
      .execute();
  },
  addSharedTables,
];
