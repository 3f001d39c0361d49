import { setTimeout as sleep } from 'node:timers/promises';

const RETRIES = 3;
const FIRST_PAUSE_MS = 500;
/** A service that asks for a longer pause ends the run instead: its work is kept, and its lease is freed. */
const LONGEST_PAUSE_MS = 15 * 60_000;

export interface RetryPolicy {
  signal: AbortSignal;
  /** How long to pause after `error`, given our own choice of pause, or undefined if trying again cannot help. */
  pauseAfter(error: unknown, backoffMs: number): number | undefined;
  onPause?: ((error: unknown, pauseMs: number) => void) | undefined;
}

/** The one retry rule for GitHub, its git remote and the model. It rethrows the last failure. */
export async function withRetries<Result>(
  attempt: (isRetry: boolean) => Promise<Result>,
  { signal, pauseAfter, onPause }: RetryPolicy,
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(failures > 0);
    } catch (error) {
      signal.throwIfAborted();
      const pauseMs = pauseAfter(error, FIRST_PAUSE_MS * 2 ** failures * (1 + Math.random() / 4));
      if (failures === RETRIES || pauseMs === undefined || pauseMs > LONGEST_PAUSE_MS) throw error;
      onPause?.(error, pauseMs);
      await sleep(pauseMs, undefined, { signal });
    }
  }
}

/** A header that counts seconds or milliseconds, as a number. */
export function countIn(header: string | number | null | undefined): number | undefined {
  const count = Number.parseFloat(String(header));
  return count >= 0 ? count : undefined;
}
