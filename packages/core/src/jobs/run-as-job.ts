import type { Call, Reply } from '../mcp/tool.ts';
import type { Job } from './job.ts';
import { hasEnded } from './record.ts';
import type { JobRegistry } from './registry.ts';
import { plural, RESULT_LIMIT, resultText, standing, summaryLine } from './replies/wording.ts';
import type { JobSpec } from './spec.ts';

const QUICK_MS = 500;
const HEARTBEAT_MS = 2000;
/** What `timeout(1)` exits with. */
export const TIMED_OUT_STATUS = 124;

export interface RunAsJobOptions {
  /** Whether the call blocks until the job ends. On the command line it always does. */
  synchronous?: boolean;
  /** Added to the reply that says the job has started. */
  hint?: string | undefined;
}

function endsWithin(job: Job, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = Number.isFinite(ms) ? setTimeout(resolve, ms, false) : undefined;
    void job.whenEnded().then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

async function blockOn(job: Job, call: Call): Promise<void> {
  const heartbeat = setInterval(() => call.progress(summaryLine(job)), HEARTBEAT_MS);
  call.progress(summaryLine(job));
  await endsWithin(job, call.maxWaitMs - QUICK_MS);
  clearInterval(heartbeat);
}

function startedReply(jobs: JobRegistry, { record, isOpenEnded }: Job, hint: string | undefined): Reply {
  const state =
    record.state === 'queued' ? `queued behind ${plural(jobs.concurrency, 'running job')}` : 'started, still running';
  const awaitCall = `${jobs.toolName('await')} {"id":"${record.id}"}`;
  const whenIdle = isOpenEnded
    ? `It has no time limit: ${awaitCall} waits for its end or, with "until", for a line that says it is ready.`
    : `When nothing else is left to do, call ${awaitCall}.`;
  const advice = `Keep working: the result will come with a later reply from this server. ${whenIdle}`;
  return { text: [`${record.tool}: ${state} as ${record.id}.`, advice, hint].filter(Boolean).join('\n') };
}

function resultReply(jobs: JobRegistry, job: Job, call: Call): Reply {
  const { record } = job;
  const heading = `${record.tool}: ${standing(record)}`;
  // A terminal has room for any report, and a script may need to parse it.
  const budget = call.via === 'cli' && record.report !== undefined ? Number.POSITIVE_INFINITY : RESULT_LIMIT;
  const { text, isWhole } = resultText(job, job.digest(), jobs.toolName('output'), budget, heading);
  if (!isWhole) job.keep();
  const exitCode = record.state === 'timed out' ? TIMED_OUT_STATUS : record.exitCode;
  return { text, isError: record.state !== 'succeeded', exitCode };
}

/** Starts a job for a call. The reply is its result if that comes soon enough, and otherwise its id. */
export async function runAsJob(
  jobs: JobRegistry,
  spec: JobSpec,
  call: Call,
  { synchronous = false, hint }: RunAsJobOptions = {},
): Promise<Reply> {
  const job = jobs.start(spec);
  const cancel = (): void => job.stop({ state: 'cancelled', verdict: 'cancelled with its call' });
  if (call.signal.aborted) cancel();
  call.signal.addEventListener('abort', cancel);
  job.onActivity = (message) => call.progress(message);
  if (job.activity) call.progress(job.activity);

  if (!(await endsWithin(job, QUICK_MS))) {
    job.keep();
    if (synchronous || call.via === 'cli') await blockOn(job, call);
  }
  if (call.signal.aborted) await job.whenEnded();
  call.signal.removeEventListener('abort', cancel);
  job.onActivity = undefined;

  if (!hasEnded(job.record)) {
    jobs.sendToBackground(job);
    return startedReply(jobs, job, hint);
  }
  // The work was done, so if this reply never arrives the result must come with another.
  if (job.record.state !== 'cancelled') call.onLost(() => jobs.sendToBackground(job));
  return resultReply(jobs, job, call);
}
