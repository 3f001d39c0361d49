import { expect, onTestFinished, test } from 'vitest';
import { Journal } from '../../src/journal/journal.ts';
import { Lease } from '../../src/journal/lease.ts';
import { openStore } from '../../src/journal/open-store.ts';

function newStore() {
  const store = openStore();
  onTestFinished(() => store.close());
  return store;
}

test('a lease has one holder until it is released', async () => {
  const store = newStore();
  const lease = await Lease.take(store, 'one');
  await expect(Lease.take(store, 'one')).rejects.toMatchObject({ code: 'BUSY' });
  await (await Lease.take(store, 'another')).release();
  await lease.release();
  await (await Lease.take(store, 'one')).release();
});

test('a holder that outlived its term writes nothing once another has taken over', async () => {
  const store = newStore();
  const late = await Lease.take(store, 'issue');
  const journal = new Journal(late, 'repository', 1);
  const { id } = await journal.startRun({});
  await store.write((db) => db.updateTable('leases').set({ expires_at: 0 }).execute());
  const next = await Lease.take(store, 'issue');

  await expect(journal.saveResult(id, 'plan', [])).rejects.toMatchObject({ code: 'LEASE_LOST' });
  expect(late.signal.aborted).toBe(true);
  await late.release();
  expect((await new Journal(next, 'repository', 1).takeOver()).results.size).toBe(0);
  await next.release();
});
