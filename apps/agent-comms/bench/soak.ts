import { type StdioClient, tempFolder } from '@troika-mcp/testkit';
import { type Row, soak } from '@troika-mcp/testkit/bench';
import { ourAgents, ROOM, use } from './agents.ts';
import { chatLine } from './texts.ts';

/** One server acts for two agents. Their room is deleted and made anew every 50 rounds, so the data stays level. */
export async function soakServer(): Promise<Row[]> {
  const folder = tempFolder();
  const [client] = (await ourAgents({ AGENT_COMM_DATA_DIR: folder }, 1)) as [StdioClient];
  const as = (agentName: string, suffix: string, args: object = ROOM): ReturnType<typeof use> =>
    use(client, suffix, { agentName, ...args });

  async function* calls(): AsyncGenerator<unknown> {
    for (let round = 1; ; round++) {
      for (const agent of ['a', 'b']) yield as(agent, 'enter_room');
      const message = `@b ${chatLine(round)}`;
      const { messageId } = await as('a', 'send_message', { ...ROOM, message, clientMessageId: String(round) });
      yield messageId;
      yield as('b', 'wait_for_messages', { includeEvents: true });
      yield as('b', 'send_message', { replyTo: messageId, message: chatLine(-round) });
      yield as('a', 'wait_for_messages');
      yield as('a', 'wait_for_messages', { timeout: 0.001 });
      // A wait that is cancelled, and a call that fails.
      as('a', 'wait_for_messages', { timeout: 0 }).catch(() => {});
      yield client.cancel(client.lastId);
      yield client.call('agent_communication_enter_room', { roomName: 'absent' });
      yield as('a', 'claim', { ...ROOM, resources: [`src/${round}.ts`] });
      for (const suffix of ['list_room_users', 'release', 'get_messages']) yield as('a', suffix);
      yield as('a', 'search_messages', { query: 'parser' });
      yield as('a', 'get_status', { messageId });
      yield as('b', 'list_rooms', {});
      yield as('b', 'leave_room');
      if (round % 50 !== 0) continue;
      for (const suffix of ['clear_room_messages', 'delete_room']) yield as('a', suffix, { ...ROOM, confirm: true });
      yield as('a', 'create_room');
    }
  }

  const mix = calls();
  return soak(client.process.pid as number, folder, () => mix.next()).finally(() => client.close());
}
