import type { Call } from '../../mcp/tool.ts';
import { renderTail } from '../../process/index.ts';
import { hasEnded, type JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { linesWithin, markSeen, SMALLEST_DIGEST } from './delivery.ts';
import { headline, resultText, summaryLine } from './wording.ts';

const TAIL_LIMIT = 1500;
const SMALLEST_TAIL = 200;

interface Entry {
  job: JobView;
  /** Undefined if `budget` is too small to show anything useful. */
  within(budget: number): string | undefined;
}

async function entryFor(jobs: JobRegistry, job: JobView): Promise<Entry> {
  const digest = await job.digest();
  const within = (budget: number): string | undefined => {
    if (hasEnded(job.record)) {
      const { text } = resultText(
        job,
        digest,
        jobs.toolName('output'),
        Math.max(budget, SMALLEST_DIGEST),
        headline(job),
      );
      return text.length <= budget ? text : undefined;
    }
    const heading = summaryLine(job);
    const room = Math.min(TAIL_LIMIT, budget - heading.length - 1);
    return room < SMALLEST_TAIL ? undefined : [heading, renderTail(digest, room)].filter(Boolean).join('\n');
  };
  return { job, within };
}

/** Gives each job an equal share. What a short text or a mere headline leaves goes to the rest, failures last. */
function shareOut(entries: Entry[], budget: number): Map<JobView, string> {
  const texts = new Map<JobView, string>();
  const need = new Map(entries.map((entry) => [entry, entry.within(budget)?.length ?? budget]));
  const rank = (entry: Entry): number => {
    const isLongFailure = (need.get(entry) ?? 0) > budget / entries.length && entry.job.record.state !== 'succeeded';
    return (need.get(entry) ?? 0) + (isLongFailure ? budget : 0);
  };
  let left = budget;
  for (const entry of entries.toSorted((a, b) => rank(a) - rank(b))) {
    const text = entry.within(Math.floor(left / (entries.length - texts.size)) - 2) ?? `${headline(entry.job)} …`;
    texts.set(entry.job, text);
    left -= text.length + 2;
  }
  return texts;
}

/** Results of the jobs that have ended and the last lines of the others, within `budget` characters. */
export async function describeJobs(
  jobs: JobRegistry,
  selected: JobView[],
  call: Call,
  budget: number,
): Promise<string> {
  const advice = `A line that ends in … has more: ${jobs.toolName('status')} {"id":"…"}.`;
  const room = selected.length > 1 ? budget - advice.length - 40 : budget;
  const headlines = selected.map((job) => `${headline(job)} …\n`);
  const shown = selected.slice(0, linesWithin(headlines, room).length);
  const texts = shareOut(await Promise.all(shown.map((job) => entryFor(jobs, job))), room);

  const parts = shown.map((job) => texts.get(job) ?? '');
  const separator = parts.some((part) => part.includes('\n')) ? '\n\n' : '\n';
  if (parts.some((part) => part.endsWith(') …'))) parts.push(advice);
  if (shown.length < selected.length) parts.push(`${selected.length - shown.length} more did not fit.`);
  for (const job of shown) markSeen(jobs, job, call);
  return parts.join(separator);
}
