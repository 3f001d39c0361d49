import { watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { serveBare } from './bare-server.ts';

const folder = String(process.env.AGENT_COMM_DATA_DIR);
const wakeFile = join(folder, 'wake');
const database = new Database(join(folder, 'bare.db'), { timeout: 30_000 });
database.exec(`
  pragma journal_mode = wal;
  pragma synchronous = full;
  create table if not exists messages (id integer primary key, body text, sent_at integer);
  create virtual table if not exists search using fts5 (body, content = 'messages', tokenize = 'trigram');
  create trigger if not exists added after insert on messages
  begin insert into search (rowid, body) values (new.id, new.body); end`);
const insert = database.prepare('insert into messages (body, sent_at) values (?, ?)');
const select = database.prepare<[number], { id: number }>('select * from messages where id > ? order by id');
writeFileSync(wakeFile, '.');

await serveBare({
  add(message) {
    const { lastInsertRowid } = insert.run(message, Date.now());
    writeFileSync(wakeFile, '.', { flag: 'r+' });
    return lastInsertRowid;
  },
  after: (id) => select.all(id),
  onWake: (wake) => void watch(wakeFile, wake),
});
