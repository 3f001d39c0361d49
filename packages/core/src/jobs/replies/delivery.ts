import type { News } from '../../clients/hooks/news.ts';
import type { Call, Reply } from '../../mcp/tool.ts';
import { REPLY_LIMIT } from '../../validation/index.ts';
import type { Job } from '../job.ts';
import type { JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { headline, plural, resultText } from './wording.ts';

/** Below this a digest shows too little to be worth more than a one-line summary. */
export const SMALLEST_DIGEST = 1200;
const HEADING = 'Finished in the background:';

/** The reply to `call` carries this result, so no later one will, unless that reply is lost. */
export function markSeen(jobs: JobRegistry, job: JobView, call: Call): void {
  const { id } = job.record;
  const unseen = jobs.unseen.get(id);
  if (!unseen) return;
  jobs.unseen.delete(id);
  call.onLost(() => jobs.unseen.set(id, unseen));
}

/** As many of `lines` as fit in `budget`, and at least one. */
export function linesWithin(lines: readonly string[], budget: number): string[] {
  let spent = 0;
  return lines.filter((line, index) => {
    spent += line.length + 1;
    return index === 0 || spent <= budget;
  });
}

/** The results as they would have been given alone, if all of them fit. A single one may shrink to fit. */
function fullResults(jobs: JobRegistry, finished: Job[], room: number): string | undefined {
  const budget = finished.length === 1 ? Math.max(room, SMALLEST_DIGEST) : REPLY_LIMIT;
  let text = '';
  for (const job of finished) {
    const result = resultText(job, job.digest(), jobs.toolName('output'), budget, headline(job));
    text += `${text && '\n\n'}${result.text}`;
    if (text.length > room) return undefined;
  }
  return text;
}

/** Adds the results that nobody has seen yet to a reply. Only a reply is sure to reach the model. */
export function attachResults(jobs: JobRegistry, reply: Reply, call: Call): Reply {
  if (jobs.unseen.size === 0) return reply;
  let finished = [...jobs.unseen.values()];
  const room = REPLY_LIMIT - reply.text.length - HEADING.length - 3;
  let news = fullResults(jobs, finished, room);
  if (news === undefined) {
    const advice = `Read one with ${jobs.toolName('status')} {"id":"…"}.`;
    const lines = linesWithin(finished.map(headline), room - advice.length - 30);
    const later = finished.length > lines.length ? `${finished.length - lines.length} more to come. ` : '';
    news = `${lines.join('\n')}\n${later}${advice}`;
    finished = finished.slice(0, lines.length);
  }
  for (const job of finished) markSeen(jobs, job, call);
  return { ...reply, text: `${reply.text}\n\n${HEADING}\n${news}` };
}

/** What a hook says of the results that no reply has carried. They stay unseen. */
export function jobNews(jobs: JobRegistry): News[] {
  const records = [...jobs.unseen.values()].map((job) => job.record);
  if (records.length === 0) return [];
  const { app } = jobs.options;
  const failed = records.filter(({ state }) => state !== 'succeeded').length;
  const count = `${plural(records.length, 'finished job')}${failed > 0 ? ` (${failed} did not succeed)` : ''}`;
  const text = `${app} has ${count} that you have not seen. Call its ${jobs.toolName('status')} tool for the results.`;
  return [{ topic: `${app} jobs`, newest: Math.max(...records.map(({ endedAt = 0 }) => endedAt)), text }];
}
