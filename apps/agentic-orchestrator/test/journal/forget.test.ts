import { expect, onTestFinished, test } from 'vitest';
import { DAY_MS } from '../../src/journal/forget.ts';
import { Journal } from '../../src/journal/journal.ts';
import { Lease } from '../../src/journal/lease.ts';
import { openStore } from '../../src/journal/open-store.ts';
import { NO_TOKENS } from '../../src/model/tokens.ts';

test('a new run clears out finished runs after 90 idle days, and unfinished ones after a year', async () => {
  const store = openStore();
  onTestFinished(() => store.close());
  const lease = await Lease.take(store, 'all');
  const journalOf = (issue: number) => new Journal(lease, 'repository', issue);
  const runs = [
    ['published', 89],
    ['published', 91],
    ['stopped', 364],
    ['stopped', 366],
    ['stopped', 366],
  ];
  const ids = [];
  for (const [issue, [state]] of runs.entries()) {
    const journal = journalOf(issue);
    const record = await journal.startRun({});
    await journal.saveResult(record.id, 'plan', []);
    await journal.stepWriter(
      record.id,
      'issue',
      'analyze',
    )({ outcome: 'succeeded', modelCalls: 0, tokens: NO_TOKENS, metrics: {} });
    await journal.updateRun({ ...record, state });
    ids.push(record.id);
  }
  await store.write(async (db, now) => {
    for (const [issue, [, days]] of runs.entries()) {
      await db
        .updateTable('runs')
        .set({ updated_at: now - days * DAY_MS })
        .where('issue', '=', issue)
        .execute();
    }
    await db.insertInto('leases').values({ name: 'left', holder: 'gone', process: '{}', expires_at: 0 }).execute();
    const pack = { run_id: ids[3], id: 'commit', pack: Buffer.from('pack') };
    if (store.dialect === 'postgres') await db.insertInto('commits').values(pack).execute();
  });
  await journalOf(4).takeOver();

  const { id } = await journalOf(5).startRun({});
  const all = async (table: string, column: string) =>
    (await store.read((db) => db.selectFrom(table).select(column).orderBy(column).execute())).map((row) => row[column]);
  const kept = [ids[0], ids[2], ids[4]];
  expect(await all('runs', 'id')).toEqual([...kept, id]);
  expect([await all('steps', 'run_id'), await all('results', 'run_id')]).toEqual([kept, kept]);
  expect(await all('leases', 'name')).toEqual(['all']);
  await lease.release();
});
