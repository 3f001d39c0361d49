import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type StdioClient, tempFolder } from '@troika-mcp/testkit';
import { ms, type Row, timed } from '@troika-mcp/testkit/bench';
import { command, ourAgents, type Place } from './agents.ts';
import { writeOldFolder } from './scale.ts';
import { send } from './traffic.ts';

/** The long tasks, each from the command line, while an agent in another room sends ten messages a second. */
export async function longTasks(count: number, place: Place): Promise<Row[]> {
  const old = tempFolder();
  await writeOldFolder(old, 'large', count);
  const [bystander] = (await ourAgents(place, 1)) as [StdioClient];
  const rows: Row[] = [];
  for (const [name, args] of Object.entries({
    Import: ['import', old],
    Export: ['export', join(old, 'export.jsonl')],
    Clear: ['call', 'agent_communication_clear_room_messages', '--roomName', 'large', '--confirm'],
  })) {
    let [running, slowest] = [true, 0];
    const task = timed(() => command(place, ...args)).finally(() => {
      running = false;
    });
    for (; running; await sleep(100)) slowest = Math.max(slowest, await timed(() => send(bystander)));
    const result = `${((await task) / 1000).toFixed(1)} s; the slowest send meanwhile ${ms(slowest)}`;
    rows.push({ measure: `${name} ${count.toLocaleString('en')} messages`, result });
  }
  await bystander.close();
  return rows;
}

export const bulk = (): Promise<Row[]> => longTasks(1_000_000, { AGENT_COMM_DATA_DIR: tempFolder() });
