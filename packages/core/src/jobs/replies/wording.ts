import { type Digest, formatBytes, type Rendered, renderDigest } from '../../process/index.ts';
import { clip, REPLY_LIMIT } from '../../validation/index.ts';
import { hasEnded, type JobRecord, type JobView } from '../record.ts';

/** Leaves room in a reply for news of other jobs. */
export const RESULT_LIMIT = REPLY_LIMIT - 400;
const NOTE_SHARE = 0.5;

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** `exit 0 in 1.2 s`, `running for 3.0 s`. */
export function standing(record: JobRecord): string {
  const { state, verdict = state, createdAt, startedAt, endedAt } = record;
  if (!hasEnded(record)) return `${state} for ${formatDuration(Date.now() - (startedAt ?? createdAt))}`;
  if (startedAt === undefined || endedAt === undefined) return verdict;
  return `${verdict} ${state === 'succeeded' || state === 'failed' ? 'in' : 'after'} ${formatDuration(endedAt - startedAt)}`;
}

export function headline({ record }: JobView): string {
  return `${record.tool}: ${standing(record)} (${record.id})`;
}

export function summaryLine(job: JobView): string {
  const activity = hasEnded(job.record) || !job.activity ? '' : ` [${clip(job.activity, 120)}]`;
  return `${headline(job)} ${job.record.detail}${activity}`;
}

function howToReadMore({ record }: JobView, digest: Digest, outputTool: string): string {
  const size = `${formatBytes(digest.bytes)} in ${plural(digest.lineCount, 'line')}`;
  return `[Part of ${size}. For the rest: ${outputTool} {"id":"${record.id}"} with offset or grep.]`;
}

/** A finished job's result in at most `budget` characters. `heading` is its first line. */
export function resultText(
  job: JobView,
  digest: Digest,
  outputTool: string,
  budget: number,
  heading: string,
): Rendered {
  const { report, note = '' } = job.record;
  const remark = clip(note, budget * NOTE_SHARE);
  const room = budget - heading.length - remark.length - 2;
  const assemble = (body: string, isWhole: boolean): Rendered => ({
    text: [heading, body, remark].filter(Boolean).join('\n'),
    isWhole: isWhole && remark === note,
  });
  if (report !== undefined) return assemble(clip(report, room), report.length <= room);

  const whole = renderDigest(digest, room);
  if (whole.isWhole) return assemble(whole.text, true);
  const pointer = howToReadMore(job, digest, outputTool);
  return assemble(`${renderDigest(digest, room - pointer.length - 1).text}\n${pointer}`, false);
}
