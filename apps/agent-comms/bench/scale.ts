import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { StdioClient } from '@troika-mcp/testkit';
import { alternate, median, ms, type Row, timed } from '@troika-mcp/testkit/bench';
import { RoomsAPI } from '../src/index.ts';
import { closeAll, ourAgents, type Place, ROOM, use } from './agents.ts';
import { chatLine } from './texts.ts';
import { repeat, sendToWaiter, watching, within } from './traffic.ts';

const SCHEMA = createHash('sha256').update(readFileSync(join(import.meta.dirname, '../src/storage/migrations.ts')));
const CACHE = join(import.meta.dirname, '../node_modules/.cache/stores', SCHEMA.digest('hex').slice(0, 8));
const RARE_WORD = 'PAY-358';

function* oldMessages(count: number): Generator<string> {
  for (let n = 0; n < count; n++) {
    const message = n % (count / 5) === 7 ? `${chatLine(n)} ${RARE_WORD}` : chatLine(n);
    yield `${JSON.stringify({ id: randomUUID(), agentName: `writer-${n % 8}`, message, timestamp: new Date(n) })}\n`;
  }
}

/** Fills `folder` with the files that agent-communication-mcp would have for `count` messages in one room. */
export async function writeOldFolder(folder: string, room: string, count: number): Promise<void> {
  mkdirSync(join(folder, 'rooms', room), { recursive: true });
  await pipeline(oldMessages(count), createWriteStream(join(folder, 'rooms', room, 'messages.jsonl')));
}

/** A data folder with `count` messages in the room, kept between runs. */
export async function storeOf(count: number): Promise<string> {
  const folder = join(CACHE, String(count));
  if (existsSync(folder)) return folder;
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  await writeOldFolder(draft, ROOM.roomName, count);
  const api = new RoomsAPI(draft);
  await api.importFrom(draft).finally(() => api.close());
  rmSync(join(draft, 'rooms'), { recursive: true });
  renameSync(draft, folder);
  return folder;
}

export const scale = (): Promise<Row[]> =>
  growth(1_000_000, async (count) => ({ AGENT_COMM_DATA_DIR: await storeOf(count) }));

/** The common calls in a room of `count` messages, beside one of 1,000. */
export async function growth(count: number, placeOf: (count: number) => Promise<Place>): Promise<Row[]> {
  const [few, many] = [await placeOf(1000), await placeOf(count)];
  const [small, large] = [await ourAgents(few, 2), await ourAgents(many, 2)];
  const size = count.toLocaleString('en');
  const calling = (tool: string, args: object) => (clients: StdioClient[]) =>
    timed(() => use(clients[0] as StdioClient, tool, args));
  const rows: Row[] = [];
  for (const [name, measure] of Object.entries({
    'Newest page': calling('get_messages', ROOM),
    'Room list': calling('list_rooms', {}),
    Status: calling('get_status', {}),
    'Send until a waiter has it': sendToWaiter,
  })) {
    const medians = await alternate(9, {
      small: () => repeat(20, () => measure(small)),
      large: () => repeat(20, () => measure(large)),
    });
    rows.push(within(1.5, `${name}, at ${size} messages`, medians.large, medians.small, 'at 1,000'));
  }
  const watch = await alternate(3, {
    small: () => watching(few, small[0] as StdioClient),
    large: () => watching(many, large[0] as StdioClient),
  });
  rows.push(within(1.5, `Send until watch prints it, at ${size} messages`, watch.large, watch.small, 'at 1,000'));

  const search = async (query: string, hits: number): Promise<number> => {
    const { messages } = await use(large[0] as StdioClient, 'search_messages', { query });
    if (messages.length !== hits) throw new Error(`"${query}" gave ${messages.length} messages, not ${hits}.`);
    return median(await repeat(7, () => calling('search_messages', { query })(large)));
  };
  const rare = await search(RARE_WORD, 5);
  rows.push(
    { measure: `Search for a rare word, at ${size}`, result: ms(rare), target: 'under 20 ms', met: rare < 20 },
    { measure: `Search for a common word, at ${size}`, result: ms(await search('parser', 20)) },
    { measure: 'Search for an absent phrase of common words', result: ms(await search('deploy stagin ', 0)) },
    { measure: 'Search for two absent characters (a scan)', result: ms(await search('会議', 0)) },
  );
  await closeAll(small, large);
  return rows;
}
