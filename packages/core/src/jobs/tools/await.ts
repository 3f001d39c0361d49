import * as z from 'zod';
import { defineTool, type Tool } from '../../mcp/tool.ts';
import { clip } from '../../validation/index.ts';
import { hintsFor } from '../hints/index.ts';
import { hasEnded, type JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { describeJobs } from '../replies/describe-jobs.ts';
import { formatDuration, headline, plural, RESULT_LIMIT } from '../replies/wording.ts';
import { TIMED_OUT_STATUS } from '../run-as-job.ts';
import { selectionInput, selectJobs } from './selection.ts';
import { type Ending, stillGoing, type Wait, waitFor } from './wait.ts';

const HINTS_LIMIT = 2000;

function openingLine(ending: Ending, { selected, until, limitMs }: Wait): string {
  const running = stillGoing(selected).length;
  const missing = until === undefined ? '' : ` No line contained "${until}".`;
  if (ending.cause === 'printed') return `Found "${until}" in: ${clip(ending.line, 300)}`;
  if (ending.cause === 'time') {
    const left = `${running} of ${plural(selected.length, 'job')} still running, and not cancelled`;
    return `The wait timed out after ${formatDuration(limitMs)}: ${left}.${missing}`;
  }
  return `${running > 0 ? `${plural(running, 'job')} still running.` : ''}${missing}`.trim();
}

/** For the command line: whether what was waited for came about. */
function exitCodeOf(ending: Ending, { selected, until }: Wait): number {
  if (ending.cause !== 'ended') return ending.cause === 'time' ? TIMED_OUT_STATUS : 0;
  const anyFailed = selected.some(({ record }) => hasEnded(record) && record.state !== 'succeeded');
  return anyFailed || until !== undefined ? 1 : 0;
}

function passedOverLine(passedOver: JobView[]): string {
  if (passedOver.length === 0) return '';
  return `Not waited for without an id, having no time limit: ${clip(passedOver.map(headline).join('; '), 400)}`;
}

export function awaitTool(jobs: JobRegistry): Tool {
  return defineTool({
    name: jobs.toolName('await'),
    description:
      'Wait for background jobs (all of yours by default) and return their results. A time-out cancels nothing.',
    input: z.object({
      ...selectionInput,
      timeout_seconds: z.number().min(1).max(1800).default(240).describe('How long to wait'),
      mode: z.enum(['all', 'any']).default('all').describe('Whether all must end, or one'),
      until: z
        .string()
        .regex(/^[^\n]*$/, 'must be one line')
        .min(1)
        .max(500)
        .optional()
        .describe('Return once an output line contains this, as "listening"'),
    }),
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    async handler({ timeout_seconds, mode, until, ...selection }, call) {
      const candidates = await selectJobs(jobs, selection);
      // A dev server would make every plain wait last its whole time-out.
      const isPlain = !selection.id && !selection.tools && until === undefined;
      const passedOver: JobView[] = isPlain ? jobs.active.filter((job) => job.isOpenEnded) : [];
      const selected = candidates.filter((job) => !passedOver.includes(job));
      const aside = passedOverLine(passedOver);
      if (selected.length === 0) {
        const which = selection.tools ? `jobs of "${clip(selection.tools, 200)}"` : 'jobs';
        return { text: `${aside ? `${aside}\nNo other` : 'No'} ${which} are running, and no result is unread.` };
      }
      const wait: Wait = { selected, mode, until, limitMs: Math.min(timeout_seconds * 1000, call.maxWaitMs) };
      const ending = await waitFor(jobs, wait, call);

      const opening = openingLine(ending, wait);
      const hints = ending.cause === 'time' ? await hintsFor(jobs, stillGoing(selected)) : [];
      const closing = clip([aside, ...hints.map((hint) => `Hint: ${hint}`)].join('\n').trim(), HINTS_LIMIT);
      const endedFirst = selected.toSorted((a, b) => Number(hasEnded(b.record)) - Number(hasEnded(a.record)));
      const body = await describeJobs(jobs, endedFirst, call, RESULT_LIMIT - opening.length - closing.length - 4);
      return { text: [opening, body, closing].filter(Boolean).join('\n\n'), exitCode: exitCodeOf(ending, wait) };
    },
  });
}
