import { setTimeout as sleep } from 'node:timers/promises';
import { StorageError } from '@troika-mcp/store';
import type { JournalStore } from '../journal/open-store.ts';

/** Every process hears of every job's output, so a burst of changes gets one look. */
const REST_MS = 200;

/**
 * Calls `look` now and after each change to the journal, one call at a time, until it finds something or `signal`
 * aborts. A database that is away is waited for, however long that takes.
 */
export async function watch<Found>(
  store: JournalStore,
  signal: AbortSignal,
  look: () => Promise<Found | undefined>,
  onOutage: (error: StorageError) => void = () => {},
): Promise<Found> {
  let wake = (): void => {};
  const onAbort = (): void => wake();
  const unsubscribe = store.onChange(() => wake());
  signal.addEventListener('abort', onAbort);
  try {
    for (;;) {
      signal.throwIfAborted();
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      try {
        const found = await look();
        if (found !== undefined) return found;
      } catch (error) {
        if (!(error instanceof StorageError)) throw error;
        onOutage(error);
      }
      await Promise.all([changed, sleep(REST_MS)]);
    }
  } finally {
    unsubscribe();
    signal.removeEventListener('abort', onAbort);
  }
}
