import * as z from 'zod';
import { defineTool, type Tool } from '../../mcp/tool.ts';
import { clip } from '../../validation/index.ts';
import { linesWithin } from '../delivery.ts';
import { hasEnded, type JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { RESULT_LIMIT, summaryLine } from '../wording.ts';
import { describeJobs } from './describe-jobs.ts';
import { selectionInput, selectJobs, splitList, toolFilter } from './selection.ts';

const RECENT_JOBS = 15;
const SECTION_LIMIT = 2400;

function section(title: string, lines: readonly string[]): string {
  if (lines.length === 0) return '';
  const shown = linesWithin(lines, SECTION_LIMIT).map((line) => clip(line, SECTION_LIMIT));
  const more = lines.length > shown.length ? [`and ${lines.length - shown.length} more`] : [];
  return [title, ...shown, ...more].join('\n');
}

function overview(jobs: JobRegistry, matches: (job: JobView) => boolean): string[] {
  const recent: string[] = [];
  for (const job of jobs.stored()) {
    const isOwn = jobs.isOwn(job);
    if (!matches(job) || (isOwn && !hasEnded(job.record))) continue;
    if (recent.push(`${summaryLine(job)}${isOwn ? '' : ' [another server process]'}`) === RECENT_JOBS) break;
  }
  const active = jobs.active.filter(matches).map(summaryLine);
  return [section('Running:', active) || 'No jobs are running.', section('Recent:', recent)];
}

export function statusTool(jobs: JobRegistry, notices: () => readonly string[]): Tool {
  return defineTool({
    name: jobs.toolName('status'),
    description: "List running and recent jobs without waiting. With id, show a job's result or its latest output.",
    input: z.object(selectionInput),
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    async handler(args, call) {
      if (splitList(args.id).length > 0)
        return { text: await describeJobs(jobs, selectJobs(jobs, args), call, RESULT_LIMIT) };
      const sections = [...overview(jobs, toolFilter(args.tools)), section('Notices:', notices())];
      return { text: sections.filter(Boolean).join('\n\n') };
    },
  });
}
