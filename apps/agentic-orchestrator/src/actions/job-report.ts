import { appendFile } from 'node:fs/promises';
import { variable } from '../settings/environment.ts';
import { inertLine, inertMarkdown, paragraphs } from '../text/inert-text.ts';

/** One thing that a job did. */
export interface Part {
  title: string;
  ok: boolean;
  data: object;
  /** For the log. */
  text: string;
}

/** A summary is as public as its repository, so it gets no findings and no output of a command. */
const SHOWN = [
  ...['status', 'summary', 'reason', 'labels', 'questions', 'pr_url', 'passed', 'quality_score', 'test_coverage'],
  ...['repairs', 'deployment_url', 'commit', 'rollback', 'live_commit', 'error_code'],
];
const OUTPUTS = ['status', 'pr_number', 'pr_url', 'passed', 'quality_score', 'deployment_url', 'commit', 'rollback'];

const pick = (data: object, names: readonly string[]): [string, unknown][] =>
  names.flatMap((name) => (name in data ? [[name, data[name as never]]] : []));

function section({ title, ok, data }: Part): string {
  // GitHub ends a table's cell at a bar, even inside a code span.
  const cell = (value: unknown): string =>
    value === null ? 'not known' : inertMarkdown([value].flat().join(', ')).replace(/(?<!\\)\|/g, '\\|');
  const rows = pick(data, SHOWN)
    .filter(([, value]) => value !== undefined && `${value}` !== '')
    .map(([name, value]) => `| ${name.replaceAll('_', ' ')} | ${cell(value)} |`);
  return paragraphs(`### ${ok ? '✅' : '❌'} ${title}`, ['| | |', '| --- | --- |', ...rows].join('\n'));
}

async function appendTo(path: string | undefined, text: string): Promise<void> {
  if (path) await appendFile(path, `${text}\n`);
}

/** Writes the job's summary and the step's outputs. Each output is one line, so none can add another. */
export async function reportJob(parts: readonly Part[], routed: Record<string, unknown>): Promise<void> {
  const results = Object.fromEntries(parts.flatMap(({ data }) => pick(data, OUTPUTS)));
  const outputs = Object.entries({ ...routed, ...results, ok: parts.every(({ ok }) => ok) });
  const lines = outputs.map(([name, value]) => `${name}=${inertLine(String(value ?? ''))}`);
  await appendTo(variable('GITHUB_OUTPUT'), lines.join('\n'));
  if (parts.length > 0) await appendTo(variable('GITHUB_STEP_SUMMARY'), paragraphs(...parts.map(section)));
}
