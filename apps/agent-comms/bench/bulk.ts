import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { builtServer, runCli, type StdioClient, tempFolder } from '@troika-mcp/testkit';
import { ms, type Row, timed } from '@troika-mcp/testkit/bench';
import { ourAgents } from './agents.ts';
import { writeOldFolder } from './scale.ts';
import { send } from './traffic.ts';

const MESSAGES = 1_000_000;

/** The long tasks, each from the command line, while an agent in another room sends ten messages a second. */
export async function bulk(): Promise<Row[]> {
  const [old, env] = [tempFolder(), { AGENT_COMM_DATA_DIR: tempFolder(), AGENT_COMM_DATABASE_URL: '' }];
  await writeOldFolder(old, 'large', MESSAGES);
  const [bystander] = (await ourAgents(env, 1)) as [StdioClient];
  const rows: Row[] = [];
  for (const [name, args] of Object.entries({
    Import: ['import', old],
    Export: ['export', join(old, 'export.jsonl')],
    Clear: ['call', 'agent_communication_clear_room_messages', '--roomName', 'large', '--confirm'],
  })) {
    let [running, slowest] = [true, 0];
    const task = timed(async () => {
      const { status, stderr } = await runCli({ args: [builtServer('agent-comms'), ...args], env });
      if (status !== 0) throw new Error(stderr);
    }).finally(() => {
      running = false;
    });
    for (; running; await sleep(100)) slowest = Math.max(slowest, await timed(() => send(bystander)));
    const result = `${((await task) / 1000).toFixed(1)} s; the slowest send meanwhile ${ms(slowest)}`;
    rows.push({ measure: `${name} 1,000,000 messages`, result });
  }
  await bystander.close();
  return rows;
}
