import { type StdioClient, tempFolder } from '@troika-mcp/testkit';
import { type Row, timed } from '@troika-mcp/testkit/bench';
import { Cluster, postgresAvailable } from '@troika-mcp/testkit/postgres';
import { closeAll, command, ourAgents, type Place, ROOM, use } from './agents.ts';
import { longTasks } from './bulk.ts';
import { growth, writeOldFolder } from './scale.ts';
import { beside, repeat, send, sendToWaiter, within } from './traffic.ts';

const WAKE = 'PostgreSQL: send until a waiter has it';
const CROWD = 'PostgreSQL: 50 agent processes in one room';
const AGENTS = 50;
const EACH = 10;
const MANY = 200_000;

/** Every agent sends and waits at the same time, until it has all the messages of the others. */
async function crowd(place: Place): Promise<Row> {
  const agents = await ourAgents(place, AGENTS);
  const due = (AGENTS - 1) * EACH;
  const listen = async (agent: StdioClient): Promise<void> => {
    let heard = 0;
    for (const deadline = Date.now() + 60_000; heard < due && Date.now() < deadline; ) {
      heard += (await use(agent, 'wait_for_messages', ROOM)).messages.length;
    }
    if (heard !== due) throw new Error(`An agent had ${heard} of ${due} messages.`);
  };
  const start = performance.now();
  const work = agents.flatMap((agent) => [listen(agent), repeat(EACH, () => timed(() => send(agent)))]);
  const failed = (await Promise.allSettled(work)).filter(({ status }) => status === 'rejected').length;
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  await closeAll(agents);
  const result = `${failed} failures; ${AGENTS * EACH} sends and ${AGENTS * due} deliveries in ${seconds} s`;
  return { measure: CROWD, result, target: 'no failed call', met: failed === 0 };
}

async function onPostgres(measures: string[], run: (newPlace: () => Promise<Place>) => Promise<Row[]>): Promise<Row[]> {
  if (!postgresAvailable('the PostgreSQL rows')) {
    return measures.map((measure) => ({ measure, result: 'no PostgreSQL here', target: '' }));
  }
  const cluster = await Cluster.start();
  const newPlace = async (): Promise<Place> => ({
    AGENT_COMM_DATA_DIR: tempFolder(),
    AGENT_COMM_DATABASE_URL: await cluster.newDatabase(),
  });
  return run(newPlace).finally(() => cluster.stop());
}

export const postgres = (): Promise<Row[]> =>
  onPostgres([WAKE, CROWD], async (newPlace) => {
    const { ours, bare } = await beside(newPlace, 2, (clients) => repeat(40, () => sendToWaiter(clients)));
    return [within(2, WAKE, ours, bare), await crowd(await newPlace())];
  });

export const postgresScale = (): Promise<Row[]> =>
  onPostgres(['PostgreSQL with many messages'], async (newPlace) => {
    const filled = async (count: number): Promise<Place> => {
      const [place, old] = [await newPlace(), tempFolder()];
      await writeOldFolder(old, ROOM.roomName, count);
      await command(place, 'import', old);
      return place;
    };
    const rows = [...(await growth(MANY, filled)), ...(await longTasks(MANY, await newPlace()))];
    return rows.map((row) => ({ ...row, measure: `PostgreSQL: ${row.measure}` }));
  });
