import assert from 'node:assert';
import { join } from 'node:path';
import { builtServer, runCli, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { alternate, ms, type Row, timed, times } from '@troika-mcp/testkit/bench';
import { sql } from 'kysely';
import { fill, journalAt, type Step } from '../test/reports/filled-journal.ts';

const AGENTS = ['issue', 'coordinator', 'codegen', 'review', 'codegen', 'review', 'pr', 'deployment'];
const ROUNDS = 9;

/** Spread over 29 days, oldest first, so that `30d` holds them all. */
function steps(count: number): Step[] {
  return Array.from({ length: count }, (_, index) => ({
    agent: String(AGENTS[index % AGENTS.length]),
    ms: (index * 7919) % 60_000,
    outcome: index % 37 === 0 ? 'failed' : 'succeeded',
    hoursAgo: 29 * 24 * (1 - index / count),
    tokens: [300, 900, 20_000, 1500],
  }));
}

async function benchJournalOf(count: number, report: (row: Row) => void): Promise<void> {
  const env = { XDG_STATE_HOME: tempFolder(), GITHUB_REPOSITORY: 'example/shop', GITHUB_API_URL: '' };
  const store = journalAt({ file: join(env.XDG_STATE_HOME, 'troika/agentic-orchestrator/journal.db') });
  await fill(store, steps(count));
  const launch = (...args: string[]): Parameters<typeof runCli>[0] => ({
    args: [builtServer('agentic-orchestrator'), ...args],
    env,
  });
  const client = await StdioClient.connect(launch());
  const { agents } = JSON.parse((await client.call('agentic_kpi_collect', { period: '30d' })).text);
  assert.equal(
    agents.reduce((sum: number, { runs }: { runs: number }) => sum + runs, 0),
    count,
  );

  const tool = (name: string, args: object) => (): Promise<number> =>
    timed(async () => assert(!(await client.call(name, args)).isError));
  const command =
    (...args: string[]) =>
    (): Promise<number> =>
      timed(async () => assert.equal((await runCli(launch(...args))).status, 0));
  const sums = sql`select agent, count(*), sum(ended_at - started_at), sum(input_tokens) from steps group by agent`;
  const time = await alternate(ROUNDS, {
    month: tool('agentic_kpi_collect', { period: '30d' }),
    day: tool('agentic_kpi_collect', { period: '24h' }),
    timeline: tool('agentic_metrics_view', { issue_number: 5 }),
    floor: () => timed(() => store.read((db) => sums.execute(db))),
    kpi: command('kpi', '--period', '30d'),
    show: command('show', '5'),
    start: command('--version'),
  });
  await Promise.all([client.close(), store.close()]);
  const size = `${count.toLocaleString('en')} steps`;
  report({
    measure: `${size}: agentic_kpi_collect of them all / one bare GROUP BY`,
    result: `${ms(time.month)} / ${ms(time.floor)} = ${times(time.month / time.floor)}`,
  });
  report({ measure: `${size}: the last 24 h; one run's timeline`, result: `${ms(time.day)}; ${ms(time.timeline)}` });
  report({
    measure: `${size}: the commands kpi (30d); show; --version`,
    result: `${ms(time.kpi)}; ${ms(time.show)}; ${ms(time.start)}`,
  });
}

export async function benchKpis(report: (row: Row) => void): Promise<void> {
  for (const count of [100, 100_000]) await benchJournalOf(count, report);
}
