import { expect, test, vi } from 'vitest';
import { pollFor } from '../../src/deployment/poll.ts';

const clock = vi.hoisted(() => ({ ms: 0 }));
vi.mock('node:timers/promises', () => ({
  async setTimeout(ms) {
    clock.ms += ms;
  },
}));

test("an hour's wait takes under a fifth of the requests that a workflow's token has", async () => {
  let requests = 0;
  await pollFor(async () => (++requests && clock.ms >= 3_600_000) || undefined, new AbortController().signal);
  expect(requests).toBeLessThan(200);
});
