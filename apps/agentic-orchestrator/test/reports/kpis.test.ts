import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { Cluster, postgresAvailable } from '@troika-mcp/testkit/postgres';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bar, table } from '../../src/reports/drawing.ts';
import { readHistory } from '../../src/reports/history.ts';
import { kpiText } from '../../src/reports/kpi-text.ts';
import { collectKpis } from '../../src/reports/kpis.ts';
import { fill, journalAt, SHOP, type Step } from './filled-journal.ts';

const many = (count: number, step: Step): Step[] => Array.from({ length: count }, () => step);
const databases = postgresAvailable('the reports on PostgreSQL') ? ['SQLite', 'PostgreSQL'] : ['SQLite'];

describe.each(databases)('on %s', (database) => {
  let cluster: Cluster | undefined;
  let store: ReturnType<typeof journalAt>;
  beforeAll(async () => {
    if (database === 'PostgreSQL') cluster = await Cluster.start();
    store = journalAt(cluster ? { url: await cluster.newDatabase() } : { file: join(tempFolder(), 'journal.db') });
  });
  afterAll(async () => {
    await store.close();
    await cluster?.stop();
  });

  test('each figure is measured, or null', async () => {
    await fill(store, [
      ...Array.from({ length: 40 }, (_, index): Step => ({ agent: 'issue', ms: (index + 1) * 100 })),
      { agent: 'codegen', ms: 45_000, tokens: [100, 2000, 9000, 900] },
      { agent: 'codegen', ms: 10, outcome: 'failed', tokens: [0, 500, 0, 0] },
      { agent: 'codegen', ms: 10, outcome: 'cancelled' },
      { agent: 'review', ms: 0, outcome: 'interrupted' },
      ...many(99, { agent: 'pr', ms: 15_000 }),
      { agent: 'pr', ms: 1, outcome: 'failed' },
      { agent: 'deployment', ms: 150_000, outcome: 'failed' },
    ]);
    const kpis = await collectKpis(store, '24h', SHOP);
    const unmeasured = { mean_seconds: null, p95_seconds: null, time_met: null, cache_hit_rate: null };
    expect(kpis.agents).toMatchObject([
      { agent: 'IssueAgent', runs: 40, mean_seconds: 2.05, p95_seconds: 3.8, target_seconds: 5, time_met: true },
      { ...unmeasured, runs: 0, success_rate: null, success_met: null, model_calls: 0 },
      { runs: 3, unfinished: 1, mean_seconds: 45, time_met: false, success_rate: 50, cache_hit_rate: 90 },
      { ...unmeasured, runs: 1, unfinished: 1, success_rate: null },
      { time_met: true, success_rate: 99, success_met: true },
      { ...unmeasured, target_seconds: 120, success_rate: 0, success_met: false },
    ]);
    expect(kpis.agents[2].tokens).toEqual({ input: 100, output: 2500, cacheRead: 9000, cacheWrite: 900 });
    await expect(`${kpiText(kpis)}\n`).toMatchFileSnapshot('__snapshots__/kpi-table.txt');
  });

  test('a period and a repository select their own steps', async () => {
    const ages = [5.9, 6.1, 24.1, 7 * 24 + 1, 30 * 24 + 1];
    await fill(store, [
      ...ages.map((hoursAgo) => ({ agent: 'issue', ms: 1, hoursAgo })),
      { agent: 'issue', ms: 1, repository: 'api.github.com/example/blog' },
    ]);
    const runs = async (period, repository) => (await collectKpis(store, period, repository)).agents[0].runs;
    expect(await Promise.all(['6h', '24h', '7d', '30d'].map((period) => runs(period, SHOP)))).toEqual([1, 2, 3, 4]);
    expect(await runs('6h', undefined)).toBe(2);
    expect((await readHistory(store, SHOP, 1)).timeline).toHaveLength(5);
  });

  test('a rate just under its target is missed, and does not read as the target', async () => {
    await fill(store, [...many(197, { agent: 'pr', ms: 1 }), ...many(2, { agent: 'pr', ms: 1, outcome: 'failed' })]);
    expect((await collectKpis(store, '6h', SHOP)).agents[4]).toMatchObject({ success_rate: 98.9, success_met: false });
  });

  test('p95 is the least time that 95 % of the runs keep to', async () => {
    const property = fc.asyncProperty(
      fc.array(fc.nat(1e7), { minLength: 1, maxLength: 65, size: 'max' }),
      async (times) => {
        await fill(
          store,
          times.map((ms) => ({ agent: 'issue', ms })),
        );
        const covers = (limit: number) => times.filter((ms) => ms <= limit).length * 100 >= times.length * 95;
        expect((await collectKpis(store, '6h', SHOP)).agents[0].p95_seconds).toBe(
          Math.min(...times.filter(covers)) / 1000,
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

test('a bar keeps its width, shows anything above nothing, and is full only at the whole', () => {
  const share = fc.double({ min: 0, max: 3, noNaN: true });
  const property = fc.property(share, (end) => {
    expect([bar(end).length, bar(end).includes('█'), bar(end).includes('░')]).toEqual([20, end > 0, end < 1]);
  });
  fc.assert(property, { seed: 1 });
});

test('columns line up after Japanese text', () => {
  const columns = [
    { heading: 'Step', cell: (name: string) => name, isText: true as const },
    { heading: 'Time', cell: () => '1 s' },
  ];
  expect(
    table(['本番環境', 'staging'], columns)
      .split('\n')
      .map((line) => stringWidth(line)),
  ).toEqual([14, 14, 14]);
});
