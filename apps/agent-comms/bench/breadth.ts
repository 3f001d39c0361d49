import { type StdioClient, tempFolder } from '@troika-mcp/testkit';
import { alternate, ms, type Row, timed, times } from '@troika-mcp/testkit/bench';
import { RoomsAPI } from '../src/index.ts';
import { closeAll, command, ourAgents, ROOM, use } from './agents.ts';
import { chatLine } from './texts.ts';
import { sendToWaiter, watching } from './traffic.ts';

const { roomName } = ROOM;
const GROWTH = 10;

interface Scene {
  api: RoomsAPI;
  clients: StdioClient[];
  tool(suffix: string, args?: object): Promise<number>;
  command(...args: string[]): Promise<number>;
  watch(): Promise<number>;
}

/** The waiter is in every room. Half as many agents are in one room, with ten claims each. */
async function sceneOf(rooms: number): Promise<Scene> {
  const env = { AGENT_COMM_DATA_DIR: tempFolder(), AGENT_COMM_DATABASE_URL: '' };
  const clients = await ourAgents(env, 2);
  const [caller, waiter] = clients as [StdioClient, StdioClient];
  const api = new RoomsAPI(env.AGENT_COMM_DATA_DIR);
  for (let n = 1; n < rooms; n++) {
    const room = { roomName: `room-${n}` };
    await api.createRoom(room.roomName, chatLine(n));
    await use(waiter, 'enter_room', room);
    await use(waiter, 'send_message', { ...room, message: chatLine(n) });
  }
  await api.createRoom('private', undefined, { inviteOnly: true, agentName: 'agent-0' });
  for (let n = 0; n < rooms / 2; n++) {
    const agentName = `member-${n}`;
    await api.enterRoom(agentName, roomName, { role: 'developer' });
    await api.invite('agent-0', 'private', [agentName]);
    await api.claim({ agentName, roomName, resources: Array.from('0123456789', (file) => `src/${n}/${file}.ts`) });
  }
  return {
    api,
    clients,
    tool: (suffix, args) => timed(() => use(caller, suffix, args)),
    command: (...args) => timed(() => command(env, ...args)),
    watch: () => watching(env, caller),
  };
}

async function inTurn(scene: Scene, suffixes: string[], args: object): Promise<number> {
  let total = 0;
  for (const suffix of suffixes) {
    total += await scene.tool(suffix, /^(clear|delete)/.test(suffix) ? { ...args, confirm: true } : args);
  }
  return total;
}

const newest = async (api: RoomsAPI): Promise<string | undefined> => (await api.getMessages(ROOM)).messages[0]?.id;

const MEASURES: Record<string, (scene: Scene) => Promise<number>> = {
  'Send until a waiter on one room has it': ({ clients }) => sendToWaiter(clients),
  'Send until a waiter on all rooms has it': ({ clients }) => sendToWaiter(clients, {}),
  list_rooms: ({ tool }) => tool('list_rooms'),
  get_status: ({ tool }) => tool('get_status'),
  list_room_users: ({ tool }) => tool('list_room_users', ROOM),
  'send_message with a mention': ({ tool }) => tool('send_message', { ...ROOM, message: '@member-1 hi' }),
  'send_message with @all': ({ tool }) => tool('send_message', { ...ROOM, message: '@all hi' }),
  'get_status with a messageId': async ({ api, tool }) => tool('get_status', { messageId: await newest(api) }),
  get_messages: ({ tool }) => tool('get_messages', ROOM),
  search_messages: ({ tool }) => tool('search_messages', { query: 'parser' }),
  'claim and release': (scene) => inTurn(scene, ['claim', 'release'], { ...ROOM, resources: ['src/new'] }),
  'invite, of 100 agents': ({ tool }) =>
    tool('invite', { roomName: 'private', invitees: Array.from({ length: 100 }, (_, n) => `guest-${n}`) }),
  'leave_room and enter_room': (scene) => inTurn(scene, ['leave_room', 'enter_room'], ROOM),
  'create_room, clear_room_messages and delete_room': (scene) =>
    inTurn(scene, ['create_room', 'clear_room_messages', 'delete_room'], { roomName: 'brief' }),
  'Library: listClaims': ({ api }) => timed(() => api.listClaims(roomName)),
  'Library: getUnread': ({ api }) => timed(() => api.getUnread('agent-1')),
  'Library: getUserStatus': ({ api }) => timed(() => api.getUserStatus(roomName, 'member-1')),
  'Library: cleanupOfflineUsers': ({ api }) => timed(() => api.cleanupOfflineUsers(roomName)),
  'Command: rooms': ({ command }) => command('rooms'),
  'Command: send': ({ command }) => command('send', roomName, 'hi'),
  'Command: watch, from a send until it is printed': ({ watch }) => watch(),
  'Command: export': ({ command }) => command('export'),
};

/** 1,000 rooms, 500 members and 5,000 claims, beside a tenth of each. */
export async function breadth(): Promise<Row[]> {
  const [small, large] = [await sceneOf(1000 / GROWTH), await sceneOf(1000)];
  const rows: Row[] = [];
  for (const [name, measure] of Object.entries(MEASURES)) {
    const rounds = name.startsWith('Command') ? 3 : 41;
    const medians = await alternate(rounds, { small: () => measure(small), large: () => measure(large) });
    const ratio = medians.large / medians.small;
    const result = `${ms(medians.large)}; at a tenth ${ms(medians.small)}; ${times(ratio)}`;
    rows.push({ measure: `${name}, at 1,000 rooms`, result, target: `within ${GROWTH}x`, met: ratio <= GROWTH });
  }
  await Promise.all([closeAll(small.clients, large.clients), small.api.close(), large.api.close()]);
  return rows;
}
