import * as z from 'zod';
import { defineTool, type Tool } from '../../mcp/tool.ts';
import { clip, formatError } from '../../validation/index.ts';
import { hasEnded, type JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { linesWithin } from '../replies/delivery.ts';
import { describeJobs } from '../replies/describe-jobs.ts';
import { RESULT_LIMIT, summaryLine } from '../replies/wording.ts';
import { selectionInput, selectJobs, splitList, toolFilter } from './selection.ts';

const RECENT_JOBS = 15;
const SECTION_LIMIT = 2400;

function section(title: string, lines: readonly string[]): string {
  if (lines.length === 0) return '';
  const shown = linesWithin(lines, SECTION_LIMIT).map((line) => clip(line, SECTION_LIMIT));
  const more = lines.length > shown.length ? [`and ${lines.length - shown.length} more`] : [];
  return [title, ...shown, ...more].join('\n');
}

function overview(jobs: JobRegistry, shared: JobView[], matches: (job: JobView) => boolean): string[] {
  const sharedIds = new Set(shared.map(({ record }) => record.id));
  const recent = shared.filter((job) => matches(job) && hasEnded(job.record));
  let stored = 0;
  for (const job of jobs.stored()) {
    if (!matches(job) || sharedIds.has(job.record.id) || (jobs.isOwn(job) && !hasEnded(job.record))) continue;
    recent.push(job);
    if (++stored === RECENT_JOBS) break;
  }
  const newest = recent.sort((a, b) => (a.record.id < b.record.id ? 1 : -1)).slice(0, RECENT_JOBS);
  const line = (job: JobView): string =>
    summaryLine(job) + (job.isShared || jobs.isOwn(job) ? '' : ' [another server process]');
  const own = jobs.active.filter(({ record }) => !sharedIds.has(record.id));
  const active = [...own, ...shared.filter((job) => !hasEnded(job.record))].filter(matches);
  return [section('Running:', active.map(line)) || 'No jobs are running.', section('Recent:', newest.map(line))];
}

export function statusTool(jobs: JobRegistry, notices: () => readonly string[]): Tool {
  return defineTool({
    name: jobs.toolName('status'),
    description: "List running and recent jobs without waiting. With id, show a job's result or its latest output.",
    input: z.object(selectionInput),
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    async handler(args, call) {
      if (splitList(args.id).length > 0)
        return { text: await describeJobs(jobs, await selectJobs(jobs, args), call, RESULT_LIMIT) };
      const remarks = [...notices()];
      const shared = await jobs.options.shared?.list(RECENT_JOBS).catch((error: unknown) => {
        remarks.unshift(`The shared jobs are left out. ${formatError(error)}`);
      });
      const sections = [...overview(jobs, shared ?? [], toolFilter(args.tools)), section('Notices:', remarks)];
      return { text: sections.filter(Boolean).join('\n\n') };
    },
  });
}
