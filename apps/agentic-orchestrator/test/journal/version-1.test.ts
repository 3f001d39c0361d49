import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { command, run, setUp } from '../stage/for-tests.ts';

// Issue 2 was published as #3 and deployed, #4 was rolled back, and issue 1 was killed as its coding began.
const DUMP = readFileSync(new URL('version-1.sql', import.meta.url), 'utf8');
const FROZEN = { tip: '6620d843d25c04fbee8c72343d6ecc386c6d1e61', time: 1799037332871 };

/** The frozen journal, moved to this stand-in's address and commit, and to an hour ago. */
async function withFrozenJournal() {
  const stage = await setUp({ issue: { title: 'Edited since' } });
  for (const title of ['Two', 'Three', 'Four']) stage.github.as('reader').openIssue({ title });
  const shift = Date.now() - 3_600_000 - FROZEN.time;
  const sql = DUMP.replace(/(?<=,)1799\d{9}\b/g, (time) => `${Number(time) + shift}`)
    .replaceAll('api.github.com', new URL(stage.github.apiUrl).host)
    .replaceAll(FROZEN.tip, stage.github.repo.commitOf('main'));
  const folder = join(stage.state, 'troika/agentic-orchestrator');
  mkdirSync(folder, { recursive: true });
  new Database(join(folder, 'journal.db')).exec(sql).close();
  return stage;
}

test('the KPIs and show read a journal of version 1', async () => {
  const stage = await withFrozenJournal();
  expect((await command(stage, ['kpi'])).agents).toMatchObject([
    { runs: 2, succeeded: 2, p95_seconds: 0.132, tokens: { input: 411, output: 112 } },
    { runs: 2, succeeded: 2, mean_seconds: 0.127 },
    { runs: 2, succeeded: 1, unfinished: 1, model_calls: 2, cache_hit_rate: 48 },
    { runs: 1, mean_seconds: 0.415 },
    { runs: 1, mean_seconds: 0.558 },
    { runs: 2, failed: 1, success_rate: 50, mean_seconds: 0.557 },
  ]);

  const published = await command(stage, ['show', '2']);
  expect(published).toMatchObject({
    title: '割引が二重になる',
    state: 'published',
    triage: { priority: 'P0-緊急', impact: 'Medium' },
    pr_url: 'https://github.com/example/shop/pull/3',
    reviews: [{ current: true, quality_score: 98, findings: [{ file: 'discount.txt', rule: 'model/tests' }] }],
    escalations: [{ rule: 'p0' }],
  });
  expect(published.timeline.map(({ step }) => step).join()).toBe('analyze,plan,code,review,publish,staging');
  expect((await stage.cli(['show', '4'])).stdout).toMatch(/Rolled back to 8bcb266[\s\S]*A deployment failed/);
  expect(await command(stage, ['show', '1'])).toMatchObject({ state: 'interrupted' });
});

test('an interrupted run of version 1 goes on from its plan, with its frozen text', async () => {
  const stage = await withFrozenJournal();
  expect(await run(stage)).toMatchObject({ status: 'published', passed: true, branch: 'agentic/1-add-discounts' });
  expect([...stage.asked('issue'), ...stage.asked('coordinator')]).toEqual([]);
  expect(stage.asked('codegen')[0].text).toContain('rounded to whole cents');
  const { run: number, timeline } = await command(stage, ['show', '1']);
  expect([number, timeline[2].outcome, timeline.length]).toEqual([1, 'interrupted', 6]);
});
