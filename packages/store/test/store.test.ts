import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { runCli, tempFolder } from '@troika-mcp/testkit';
import { bundleScript } from '@troika-mcp/testkit/bench';
import { Cluster, postgresAvailable } from '@troika-mcp/testkit/postgres';
import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { prepared, StorageError } from '../src/index.ts';
import { addNote, migrations, openNotes, readNotes } from './notes.ts';

const here = import.meta.dirname;
const writer = bundleScript(join(here, 'note-writer.ts'), ['better-sqlite3'], dirname(here));
const write = (location, count) => runCli({ args: [writer, JSON.stringify(location), String(count)] });
const newFile = () => ({ file: join(tempFolder(), 'data/notes.db') });

function open(location, options) {
  const store = openNotes(location, options);
  onTestFinished(() => store.close());
  return store;
}

/** Counts wake-ups with the poll switched off. */
function watch(store) {
  vi.useFakeTimers({ toFake: ['setInterval'] });
  const listener = vi.fn();
  onTestFinished(store.onChange(listener));
  vi.useRealTimers();
  return listener;
}

const soon = (check) => vi.waitFor(check, { timeout: 30_000 });

function behaviour(newLocation) {
  test('eight processes open a new store at once and write one at a time', async () => {
    const location = await newLocation();
    const runs = await Promise.all(Array.from({ length: 8 }, () => write(location, 20)));
    expect(runs).toEqual(Array(8).fill({ status: 0, stdout: '', stderr: '' }));
    expect((await readNotes(open(location))).map(({ n }) => n)).toEqual(Array.from({ length: 160 }, (_, n) => n + 1));
  });

  test('a throw undoes the write and reaches the caller as it is', async () => {
    const store = open(await newLocation());
    const failing = store.write(async (db) => {
      await db.insertInto('notes').values({ n: 1 }).execute();
      throw new RangeError('no');
    });
    await expect(failing).rejects.toThrow(RangeError);
    await expect(store.write((db) => sql`select * from absent`.execute(db))).rejects.toThrow(StorageError);
    expect(await readNotes(store)).toEqual([]);
  });

  test('migrations keep the data, undo themselves on failure, and refuse a newer store', async () => {
    const location = await newLocation();
    const old = { migrations: migrations.slice(0, 1) };
    await open(location, old).write((db) => db.insertInto('notes').values({ n: 7 }).execute());
    const broken = open(location, { migrations: [...migrations, (db) => sql`nonsense`.execute(db)] });
    await expect(readNotes(broken)).rejects.toThrow(StorageError);
    expect(await readNotes(open(location, old))).toEqual([{ n: 7 }]);
    expect(await readNotes(open(location))).toEqual([{ n: 7, text: null }]);
    await expect(readNotes(open(location, old))).rejects.toThrow('has format 2, and this release reads up to 1');
  });

  test('a read sees one snapshot', async () => {
    const location = await newLocation();
    const counts = await open(location).read(async (db) => {
      const before = await db.selectFrom('notes').selectAll().execute();
      await addNote(open(location), 'meanwhile');
      return [before.length, (await db.selectFrom('notes').selectAll().execute()).length];
    });
    expect(counts).toEqual([0, 0]);
  });

  test("another process's write wakes a listener", async () => {
    const location = await newLocation();
    const listener = watch(open(location));
    await soon(() => expect(listener).toHaveBeenCalledOnce());
    await write(location, 1);
    await soon(() => expect(listener.mock.calls.length).toBeGreaterThan(1));
  });

  test('prepared queries take new values each time, and transactions get the time', async () => {
    const store = open(await newLocation());
    const find = prepared((db, slots) => db.selectFrom('notes').select('n').where('text', '=', slots.text));
    await Promise.all([addNote(store, 'a'), addNote(store, "b'")]);
    expect(await store.read((db) => find(db, { text: 'a' }))).toEqual([{ n: 1 }]);
    expect(await store.read((db) => find(db, { text: "b'" }))).toEqual([{ n: 2 }]);
    const before = Date.now();
    expect(await store.write(async (_db, now) => now)).toSatisfy((now) => now >= before && now <= Date.now() + 1);
  });

  test('a closed store refuses work', async () => {
    const store = open(await newLocation());
    await Promise.all([addNote(store, 'last'), store.close()]);
    await expect(readNotes(store)).rejects.toThrow('closed');
  });
}

describe('SQLite', () => {
  behaviour(newFile);

  test('is durable and private', async () => {
    const { file } = newFile();
    const settings = sql`select * from pragma_journal_mode, pragma_synchronous`;
    const { rows } = await open({ file }).read((db) => settings.execute(db));
    expect(rows).toEqual([{ journal_mode: 'wal', synchronous: 2 }]);
    for (const path of [dirname(file), file, `${file}-wal`, `${file}-wake`]) expect(statSync(path).mode & 0o77).toBe(0);
  });

  test('a damaged file is named and left alone', async () => {
    const file = join(tempFolder(), 'notes.db');
    writeFileSync(file, 'not a database'.repeat(100));
    const failure = { code: 'STORAGE_ERROR', message: expect.stringContaining(file) };
    await expect(addNote(open({ file }), 'a')).rejects.toMatchObject(failure);
    expect(readFileSync(file, 'utf8')).toBe('not a database'.repeat(100));
  });

  test('a full disk fails the write and keeps the rest', async () => {
    const store = open(newFile());
    await addNote(store, 'kept');
    await store.read((db) => sql`pragma max_page_count = 8`.execute(db));
    await expect(addNote(store, 'x'.repeat(100_000))).rejects.toThrow('disk is full');
    expect(await readNotes(store)).toEqual([{ n: 1, text: 'kept' }]);
  });

  test('a writer gives up on a lock that is never released', async () => {
    const location = newFile();
    const blocked = open(location).write(() => addNote(open(location, { patienceMs: 20 }), 'late'));
    await expect(blocked).rejects.toThrow('locked');
  });
});

describe.skipIf(!postgresAvailable('the store tests on PostgreSQL'))('PostgreSQL', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await Cluster.start();
  });
  afterAll(() => cluster.stop());
  const newDatabase = async () => ({ url: await cluster.newDatabase() });

  behaviour(newDatabase);

  test('two apps share a database without sharing tables or a lock', async () => {
    const location = await newDatabase();
    const other = open(location, { app: 'other' });
    await open(location).write(() => addNote(other, 'theirs'));
    expect(await readNotes(open(location))).toEqual([]);
  });

  test('the server waits for the lock no longer than the caller would', async () => {
    const limit = sql`select setting::int as ms from pg_settings where name = 'lock_timeout'`;
    const { rows } = await open(await newDatabase(), { patienceMs: 900 }).write((db) => limit.execute(db));
    expect(rows[0].ms).toBeGreaterThan(0);
    expect(rows[0].ms).toBeLessThanOrEqual(900);
  });

  test('a missing password is named', async () => {
    const url = `postgres://troika@127.0.0.1:${cluster.port}/postgres`;
    await expect(readNotes(open({ url }))).rejects.toThrow('needs a password');
  });

  test('a write waits out a crash of the server', async () => {
    const store = open(await newDatabase());
    await addNote(store, 'before');
    await cluster.halt('immediate');
    await Promise.all([addNote(store, 'after'), cluster.resume()]);
    expect((await readNotes(store)).map(({ text }) => text)).toEqual(['before', 'after']);
  });

  test('a write that loses its connection is run again, unless it was already committing', async () => {
    const store = open(await newDatabase());
    let runs = 0;
    await store.write(async (db) => {
      await db.insertInto('notes').values({ n: ++runs }).execute();
      if (runs === 1) await sql`select pg_terminate_backend(pg_backend_pid())`.execute(db);
    });
    expect(await readNotes(store)).toEqual([{ n: 2, text: null }]);

    const dieAtCommit = `
      create function die() returns trigger language plpgsql
        as 'begin perform pg_terminate_backend(pg_backend_pid()), pg_sleep(9); return null; end';
      create constraint trigger die after insert on notes initially deferred for each row execute function die()`;
    await store.write((db) => sql.raw(dieAtCommit).execute(db));
    const failure = { code: 'STORAGE_ERROR', next: expect.stringContaining('may have been made') };
    await expect(store.write((db) => db.insertInto('notes').values({ n: ++runs }).execute())).rejects.toMatchObject(
      failure,
    );
    expect(runs).toBe(3);
  });

  test('a writer that stalls loses the lock to the others', async () => {
    const location = await newDatabase();
    let other: Promise<unknown> | undefined;
    await open(location).write(async (db) => {
      other ??= addNote(open(location), 'went on');
      await other;
      await db.insertInto('notes').values({ n: 9, text: 'run again' }).execute();
    });
    expect((await readNotes(open(location))).map(({ text }) => text)).toEqual(['went on', 'run again']);
  });

  test('a listener that is cut off comes back and looks again', async () => {
    const location = await newDatabase();
    const listener = watch(open(location));
    await soon(() => expect(listener).toHaveBeenCalledOnce());
    await cluster.sql(
      "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'notes listener'",
    );
    await soon(() => expect(listener).toHaveBeenCalledTimes(2));
    await write(location, 1);
    await soon(() => expect(listener).toHaveBeenCalledTimes(3));
  });

  test.each(['hunter2', 'hunter2/x', '1/hunter2', '1#hunter2', '1?hunter2', '%hunter2'])(
    'the password %s stays out of errors',
    async (password) => {
      const url = `postgres://troika:${password}@127.0.0.1:${cluster.port}/postgres`;
      const error = await readNotes(open({ url })).catch((failure) => failure);
      expect(error).toBeInstanceOf(StorageError);
      expect(inspect(error, { depth: null })).not.toContain('hunter2');
    },
  );
});
