import { StorageError } from '@troika-mcp/store';
import type { Handover } from '../library/message-types.ts';

/** Time for a last look, or for the store's own error. */
const GRACE_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Deadline {
  /** Once this has aborted, the wait must hand nothing over. */
  readonly signal: AbortSignal;
  /** Set by the wait. One that could never look must not say that there are no messages. */
  foundNothing: boolean;
}

const timedOut = (): Handover => ({
  result: { messages: [], hasNewMessages: false, timedOut: true, hasMore: false },
  acknowledge: async () => {},
  giveBack: async () => {},
});

/** A busy store can hold up each of a wait's transactions in turn, so a wait that is overdue is abandoned. */
export function byDeadline(maxWaitMs: number, wait: (deadline: Deadline) => Promise<Handover>): Promise<Handover> {
  const overdue = new AbortController();
  const deadline = { signal: overdue.signal, foundNothing: false };
  const dueMs = maxWaitMs + GRACE_MS;
  if (dueMs > LONGEST_TIMER_MS) return wait(deadline);
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      overdue.abort();
      if (deadline.foundNothing) resolve(timedOut());
      else reject(new StorageError('The store did not answer in time.', { next: 'No message was taken. Try again.' }));
    }, dueMs);
    wait(deadline)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
