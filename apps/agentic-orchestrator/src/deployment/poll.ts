import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 100;
const GROWTH = 1.2;
/** A workflow's token has 1,000 requests an hour for the whole repository, and a rollback needs some of them. */
const GITHUB_PAUSE_MS = 30_000;

/** Asks, less and less often, until there is an answer. */
export async function pollFor<Answer>(
  ask: () => Promise<Answer | undefined>,
  signal: AbortSignal,
  longestPauseMs: number = GITHUB_PAUSE_MS,
): Promise<Answer> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * GROWTH, longestPauseMs)) {
    const answer = await ask();
    if (answer !== undefined) return answer;
    await sleep(pauseMs, undefined, { signal });
  }
}
