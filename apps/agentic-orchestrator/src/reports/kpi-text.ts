import { bar, type Column, repositoryName, shortCount, shortTime, table } from './drawing.ts';
import type { AgentKpis, Kpis } from './kpis.ts';

const NOT_MEASURED = '-';

const time = (seconds: number | null): string => (seconds === null ? NOT_MEASURED : shortTime(seconds * 1000));
const percent = (rate: number | null): string => (rate === null ? NOT_MEASURED : `${rate}%`);
const verdict = (met: boolean | null): string => (met === null ? '' : met ? 'met' : 'MISSED');
const barOf = (value: number | null, whole: number): string => (value === null ? '' : bar(value / whole));

const agents = (heading: string): Column<AgentKpis> => ({ heading, cell: ({ agent }) => agent, isText: true });

const TIME: Column<AgentKpis>[] = [
  agents('Time'),
  { heading: 'Runs', cell: (row) => String(row.runs) },
  { heading: 'Mean', cell: (row) => time(row.mean_seconds) },
  { heading: 'p95', cell: (row) => time(row.p95_seconds) },
  { heading: 'Target', cell: (row) => `${row.target_seconds} s` },
  { heading: '', cell: (row) => verdict(row.time_met), isText: true },
  { heading: 'Mean of target', cell: (row) => barOf(row.mean_seconds, row.target_seconds), isText: true },
];

const SUCCESS: Column<AgentKpis>[] = [
  agents('Success'),
  { heading: 'Done', cell: (row) => String(row.succeeded) },
  { heading: 'Failed', cell: (row) => String(row.failed) },
  { heading: 'Rate', cell: (row) => percent(row.success_rate) },
  { heading: 'Target', cell: (row) => percent(row.target_success_rate) },
  { heading: '', cell: (row) => verdict(row.success_met), isText: true },
  { heading: 'Rate', cell: (row) => barOf(row.success_rate, 100), isText: true },
];

const TOKENS: Column<AgentKpis>[] = [
  agents('Tokens'),
  { heading: 'Calls', cell: (row) => shortCount(row.model_calls) },
  { heading: 'Prompt', cell: ({ tokens }) => shortCount(tokens.input + tokens.cacheRead + tokens.cacheWrite) },
  { heading: 'Output', cell: ({ tokens }) => shortCount(tokens.output) },
  { heading: 'Cached', cell: (row) => percent(row.cache_hit_rate) },
  { heading: 'Cache hits', cell: (row) => barOf(row.cache_hit_rate, 100), isText: true },
];

export function kpiText({ period, repository, agents: rows }: Kpis): string {
  const heading = `KPIs of ${repository ? repositoryName(repository) : 'all repositories'}, last ${period}`;
  if (rows.every(({ runs }) => runs === 0)) return `${heading}\n\nNo agent has run in this period.`;
  const unfinished = rows.reduce((sum, row) => sum + row.unfinished, 0);
  const note = `Cancelled, interrupted or still running, and so in no time or rate: ${unfinished}.`;
  const tables = [TIME, SUCCESS, TOKENS].map((columns) => table(rows, columns));
  return [heading, ...tables, ...(unfinished > 0 ? [note] : [])].join('\n\n');
}
