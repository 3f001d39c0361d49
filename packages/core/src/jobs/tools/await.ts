import { setMaxListeners } from 'node:events';
import * as z from 'zod';
import { type Call, defineTool, type Tool } from '../../mcp/tool.ts';
import { clip } from '../../validation/index.ts';
import { hintsFor } from '../hints/index.ts';
import { findLine } from '../log-reader.ts';
import { hasEnded, type JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { formatDuration, plural, RESULT_LIMIT } from '../wording.ts';
import { describeJobs } from './describe-jobs.ts';
import { selectionInput, selectJobs } from './selection.ts';

const WARNING_PERCENTS = [50, 75, 90];
const HEARTBEAT_MS = 10_000;
const HINTS_LIMIT = 2000;

interface Wait {
  selected: JobView[];
  mode: 'all' | 'any';
  until: string | undefined;
  limitMs: number;
}

type Ending = { cause: 'ended' } | { cause: 'time' } | { cause: 'printed'; line: string };

const stillGoing = (selected: JobView[]): JobView[] => selected.filter((job) => !hasEnded(job.record));

function startWarnings(jobs: JobRegistry, { selected, limitMs }: Wait, call: Call): NodeJS.Timeout[] {
  const waitingOn = (): string =>
    clip(
      stillGoing(selected)
        .map((job) => job.record.tool)
        .join(', '),
      200,
    );
  const warn = (percent: number): void => {
    const message = `${percent}% of the ${formatDuration(limitMs)} wait has passed; still running: ${waitingOn()}`;
    call.progress(message);
    jobs.options.notify?.('warning', message);
  };
  return [
    ...WARNING_PERCENTS.map((percent) => setTimeout(warn, (limitMs * percent) / 100, percent)),
    setInterval(() => call.progress(`Waiting for ${waitingOn()}`), HEARTBEAT_MS),
  ];
}

/** A job may print the text as its last words, and must then not count as having ended without it. */
async function printedByAny(selected: JobView[], text: string): Promise<Ending | undefined> {
  for (const job of selected) {
    const line = await findLine(job.blocks(), text);
    if (line !== undefined) return { cause: 'printed', line };
  }
  return undefined;
}

async function waitFor(jobs: JobRegistry, wait: Wait, call: Call): Promise<Ending> {
  const { selected, mode, until, limitMs } = wait;
  call.signal.throwIfAborted();
  const done = new AbortController();
  setMaxListeners(0, done.signal);
  const timers = startWarnings(jobs, wait, call);
  try {
    const ending = await new Promise<Ending>((resolve, reject) => {
      timers.push(setTimeout(() => resolve({ cause: 'time' }), limitMs));
      call.signal.addEventListener('abort', () => reject(call.signal.reason));
      const endings = selected.map((job) => job.whenEnded(done.signal));
      (mode === 'any' ? Promise.race(endings) : Promise.all(endings)).then(() => resolve({ cause: 'ended' }), reject);
      for (const job of until === undefined ? [] : selected) {
        job.whenPrinted(until as string, done.signal).then((line) => resolve({ cause: 'printed', line }), reject);
      }
    });
    return (ending.cause === 'ended' && until !== undefined && (await printedByAny(selected, until))) || ending;
  } finally {
    done.abort();
    for (const timer of timers) clearTimeout(timer);
  }
}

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
  if (ending.cause !== 'ended') return ending.cause === 'time' ? 124 : 0;
  const anyFailed = selected.some(({ record }) => hasEnded(record) && record.state !== 'succeeded');
  return anyFailed || until !== undefined ? 1 : 0;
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
      const selected = await selectJobs(jobs, selection);
      if (selected.length === 0) {
        const which = selection.tools ? `No jobs of "${clip(selection.tools, 200)}"` : 'No jobs';
        return { text: `${which} are running, and no result is unread.` };
      }
      const wait: Wait = { selected, mode, until, limitMs: Math.min(timeout_seconds * 1000, call.maxWaitMs) };
      const ending = await waitFor(jobs, wait, call);

      const opening = openingLine(ending, wait);
      const hints = ending.cause === 'time' ? await hintsFor(jobs, stillGoing(selected)) : [];
      const closing = clip(hints.map((hint) => `Hint: ${hint}`).join('\n'), HINTS_LIMIT);
      const endedFirst = selected.toSorted((a, b) => Number(hasEnded(b.record)) - Number(hasEnded(a.record)));
      const body = await describeJobs(jobs, endedFirst, call, RESULT_LIMIT - opening.length - closing.length - 4);
      return { text: [opening, body, closing].filter(Boolean).join('\n\n'), exitCode: exitCodeOf(ending, wait) };
    },
  });
}
