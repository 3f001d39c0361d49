import type { Location } from '@troika-mcp/store';
import { Store } from '@troika-mcp/store';
import type { JournalStore } from '../../src/journal/open-store.ts';
import { MIGRATIONS, type StepOutcome } from '../../src/journal/tables.ts';

export const SHOP = 'api.github.com/example/shop';
const STEPS_PER_RUN = 10;
const BATCH = 1000;

export interface Step {
  agent: string;
  ms: number;
  outcome?: StepOutcome;
  hoursAgo?: number;
  repository?: string;
  tokens?: [input: number, output: number, cacheRead: number, cacheWrite: number];
}

export function journalAt(location: Location): JournalStore {
  return new Store({ app: 'agentic_orchestrator', location, migrations: MIGRATIONS });
}

/** Replaces what the journal holds with these steps, ten to an issue. */
export function fill(store: JournalStore, steps: readonly Step[]): Promise<void> {
  return store.write(async (db, now) => {
    for (const table of ['steps', 'runs'] as const) await db.deleteFrom(table).execute();
    for (let first = 0; first < steps.length; first += BATCH) {
      const rows = steps.slice(first, first + BATCH).map((step, index) => {
        const { agent, ms, outcome = 'succeeded', hoursAgo = 1, repository = SHOP, tokens = [0, 0, 0, 0] } = step;
        const issue = Math.floor((first + index) / STEPS_PER_RUN) + 1;
        const started_at = now - Math.round(hoursAgo * 3_600_000);
        const brief = JSON.stringify({ issue: { title: `Issue ${issue}`, body: 'Some words. '.repeat(100) } });
        const id = `${issue}-${repository.split('/').at(-1)}`;
        const run = { id, repository, issue, sequence: 1, brief, started_at, updated_at: started_at };
        const ended_at = ['running', 'interrupted'].includes(outcome) ? null : started_at + ms;
        const [input_tokens, output_tokens, cache_read_tokens, cache_write_tokens] = tokens;
        const usage = { model_calls: 1, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens };
        const times = { started_at, ended_at };
        return {
          run: { ...run, state: 'published' as const },
          step: {
            id: crypto.randomUUID(),
            run_id: id,
            agent,
            name: 'work',
            outcome,
            metrics: '{}',
            ...times,
            ...usage,
          },
        };
      });
      const runs = [...new Map(rows.map(({ run }) => [run.id, run])).values()];
      await db.insertInto('runs').values(runs).execute();
      await db
        .insertInto('steps')
        .values(rows.map(({ step }) => step))
        .execute();
    }
  });
}
