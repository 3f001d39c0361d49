import pg from 'pg';
import { serveBare } from './bare-server.ts';

const [queries, listener] = [0, 1].map(() => new pg.Client(process.env.AGENT_COMM_DATABASE_URL)) as [
  pg.Client,
  pg.Client,
];
await Promise.all([queries.connect(), listener.connect()]);
await queries.query('create table if not exists messages (id serial primary key, body text)');
await listener.query('listen bare');

const INSERT =
  "with added as (insert into messages (body) values ($1) returning id) select id, pg_notify('bare', '') from added";

await serveBare({
  add: async (message) => (await queries.query(INSERT, [message])).rows[0].id,
  after: async (id) => (await queries.query('select * from messages where id > $1 order by id', [id])).rows,
  onWake: (wake) => void listener.on('notification', wake),
});
