import { Cluster, postgresAvailable } from '@troika-mcp/testkit/postgres';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { installWorkQueues, Store, WorkQueue } from '../src/index.ts';

describe.skipIf(!postgresAvailable('the work queue'))('a work queue', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await Cluster.start();
  });
  afterAll(() => cluster.stop());

  async function open() {
    const location = { url: await cluster.newDatabase() };
    const store = new Store({ app: 'shop', location, migrations: [(db) => installWorkQueues(db, 'shop')] });
    onTestFinished(() => store.close());
    return (work) => store.write(async (db) => work(await WorkQueue.open(db, 'shop', "it's a/name"), db));
  }

  test('gives tickets by priority and then in order, and one that is put back keeps its place', async () => {
    const inQueue = await open();
    const entries = Array.from({ length: 20 }, (_, n) => ({ data: { n }, priority: n === 7 ? 0 : -1 }));
    const tickets = await inQueue((queue) => queue.add(entries));
    await inQueue((queue) => queue.remove(tickets[19].id));
    const take = () => inQueue((queue) => queue.take());
    const [first, second] = [await take(), await take()];
    await inQueue((queue) => queue.putBack(second.id));

    const taken = [first, ...(await Promise.all(entries.map(take)))].flatMap((ticket) => ticket?.data.n ?? []);
    expect(taken).toEqual([7, ...entries.map(({ data }) => data.n).filter((n) => n !== 7 && n !== 19)]);
  });

  test('is undone with its transaction, and does not pass a failure off as being empty', async () => {
    const inQueue = await open();
    await inQueue((queue) => queue.add([{ data: { n: 1 }, priority: 0 }]));
    const broken = inQueue(async (queue, db) => {
      await queue.take();
      await db.schema.alterTable('job').renameTo('gone').execute();
      await queue.take();
    });
    await expect(broken).rejects.toMatchObject({ code: 'STORAGE_ERROR' });
    expect(await inQueue((queue) => queue.take())).toMatchObject({ data: { n: 1 } });
  });
});
