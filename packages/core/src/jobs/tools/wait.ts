import { setMaxListeners } from 'node:events';
import type { Call } from '../../mcp/tool.ts';
import { clip } from '../../validation/index.ts';
import { findLine } from '../log/log-reader.ts';
import { hasEnded, type JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { formatDuration } from '../replies/wording.ts';

const WARNING_PERCENTS = [50, 75, 90];
const HEARTBEAT_MS = 10_000;

export interface Wait {
  selected: JobView[];
  mode: 'all' | 'any';
  until: string | undefined;
  limitMs: number;
}

export type Ending = { cause: 'ended' } | { cause: 'time' } | { cause: 'printed'; line: string };

export const stillGoing = (selected: JobView[]): JobView[] => selected.filter((job) => !hasEnded(job.record));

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

/** Blocks until the jobs end, one of them prints the text, or the time is up. */
export async function waitFor(jobs: JobRegistry, wait: Wait, call: Call): Promise<Ending> {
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
