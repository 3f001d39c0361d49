import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, plural } from '@troika-mcp/core/jobs';
import { errnoOf, messageOf } from '@troika-mcp/core/validation';
import type { Environment } from './environments.ts';
import { short } from './site.ts';

const BODY_LIMIT = 4 * 1024 * 1024;
const COMMIT_ID = /(?:(?<![\da-z])|(?<=-g))[\da-f]{7,64}(?![\da-z])/g;

type Target = Pick<Environment, 'url' | 'health'>;
type Reply = { status: number; body: string } | { fault: string };

async function ask({ url, health }: Target, path: string, readsBody: boolean, signal: AbortSignal): Promise<Reply> {
  const deadline = AbortSignal.timeout(Math.ceil(health.timeoutSeconds * 1000));
  try {
    const response = await fetch(new URL(path, url), {
      // A redirect to a sign-in page, a cached reply or a connection to the old process would each pass for health.
      redirect: 'manual',
      headers: { 'cache-control': 'no-cache', connection: 'close' },
      signal: AbortSignal.any([signal, deadline]),
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    if (!readsBody) await response.body?.cancel();
    for await (const chunk of (readsBody && response.body) || []) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > BODY_LIMIT) break;
    }
    return { status: response.status, body: Buffer.concat(chunks).toString() };
  } catch (error) {
    signal.throwIfAborted();
    if (deadline.aborted) return { fault: `no reply within ${health.timeoutSeconds} s` };
    const { cause = error } = error as Error;
    return { fault: `no reply (${errnoOf(cause) ?? messageOf(cause)})` };
  }
}

/** The words of a text that could be a commit's id, whole or shortened. */
export const commitIdsIn = (text: string): string[] => [...new Set(text.toLowerCase().match(COMMIT_ID))];

/** What the app says that it is running. Empty if it has no version address, or gives no answer. */
export async function reportedIds(target: Target, signal: AbortSignal): Promise<string[]> {
  if (target.health.version === undefined) return [];
  const reply = await ask(target, target.health.version, true, signal);
  return 'body' in reply ? commitIdsIn(reply.body) : [];
}

async function reportsCommit(target: Target, commit: string, signal: AbortSignal): Promise<boolean> {
  return (await reportedIds(target, signal)).some((id) => commit.startsWith(id));
}

/** One look. Gives what is wrong, if anything is. */
export async function probe(
  target: Target,
  commit: string | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { path, status, text, version } = target.health;
  const reply = await ask(target, path, text !== undefined, signal);
  if ('fault' in reply) return reply.fault;
  if (reply.status !== status) return `status ${reply.status} instead of ${status}`;
  if (text !== undefined && !reply.body.includes(text)) return 'a reply without the expected text';
  if (version === undefined || !commit || (await reportsCommit(target, commit, signal))) return undefined;
  return `a version other than ${short(commit)}`;
}

/** Waits for a healthy reply, and then sees that every reply stays so. Gives the reason if that fails. */
export async function checkHealth(
  target: Target,
  commit: string | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { attempts, intervalSeconds, stableSeconds } = target.health;
  const intervalMs = intervalSeconds * 1000;
  for (let attempt = 1; ; attempt++) {
    const fault = await probe(target, commit, signal);
    if (!fault) break;
    if (attempt === attempts) return `It was not healthy in ${plural(attempts, 'attempt')}; the last got ${fault}.`;
    await sleep(intervalMs, undefined, { signal });
  }
  const since = performance.now();
  const leftMs = (): number => since + stableSeconds * 1000 - performance.now();
  while (leftMs() > 0) {
    await sleep(Math.ceil(Math.min(intervalMs, leftMs())), undefined, { signal });
    const fault = await probe(target, commit, signal);
    if (fault) return `It was healthy, but after ${formatDuration(performance.now() - since)} a check got ${fault}.`;
  }
  return undefined;
}
