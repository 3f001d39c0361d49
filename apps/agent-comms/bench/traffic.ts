import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type StdioClient, tempFolder } from '@troika-mcp/testkit';
import { alternate, median, ms, type Row, timed, times } from '@troika-mcp/testkit/bench';
import { bareAgents, closeAll, launchIn, ourAgents, type Place, ROOM, use } from './agents.ts';
import { chatLine } from './texts.ts';

const IDLE_SECONDS = 10;
let sent = 0;

export const send = (client: StdioClient): Promise<unknown> =>
  use(client, 'send_message', { ...ROOM, message: chatLine(sent++) });

export async function repeat(count: number, measure: () => Promise<number>): Promise<number[]> {
  const samples: number[] = [];
  while (samples.length < count) samples.push(await measure());
  return samples;
}

export function within(limit: number, measure: string, ours: number, other: number, otherName = 'bare'): Row {
  const result = `${ms(ours)}; ${otherName} ${ms(other)}; ${times(ours / other)}`;
  return { measure, result, target: `within ${limit}x`, met: ours / other <= limit };
}

/** From the start of a send until a wait that was already open in another process has its reply. */
export async function sendToWaiter([sender, waiter]: StdioClient[], scope: object = ROOM): Promise<number> {
  const arrival = use(waiter as StdioClient, 'wait_for_messages', scope).then(() => performance.now());
  await sleep(10);
  const start = performance.now();
  await send(sender as StdioClient);
  return (await arrival) - start;
}

/** The median time from the start of a send until a `watch` of all rooms has printed it. */
export async function watching(place: Place, sender: StdioClient): Promise<number> {
  await send(sender);
  const { args, env } = launchIn(place, 'watch', '--last', '1');
  const watcher = spawn(process.execPath, args, { env });
  const lines = createInterface(watcher.stdout);
  await once(lines, 'line');
  const printed = async (): Promise<number> => {
    await sleep(10);
    return timed(() => Promise.all([once(lines, 'line'), send(sender)]));
  };
  return median(await repeat(15, printed).finally(() => watcher.kill()));
}

/** Medians of one measure for `count` of our servers and as many bare ones, taking turns. */
export async function beside(
  newPlace: () => Promise<Place>,
  count: number,
  measure: (clients: StdioClient[]) => Promise<number | number[]>,
): Promise<{ ours: number; bare: number }> {
  const [ours, bare] = [await ourAgents(await newPlace(), count), await bareAgents(await newPlace(), count)];
  const contestants = { ours: () => measure(ours), bare: () => measure(bare) };
  await alternate(1, contestants);
  return alternate(9, contestants).finally(() => closeAll(ours, bare));
}

const newFolder = async (): Promise<Place> => ({ AGENT_COMM_DATA_DIR: tempFolder() });

export async function sending(): Promise<Row[]> {
  const one = await beside(newFolder, 1, ([client]) => repeat(100, () => timed(() => send(client as StdioClient))));
  const each = 100;
  const burst = (client: StdioClient): Promise<unknown> => repeat(each, () => timed(() => send(client)));
  const eight = await beside(newFolder, 8, (clients) => timed(() => Promise.all(clients.map(burst))));
  const rate = (duration: number): string => `${Math.round((8 * each * 1000) / duration)}/s`;
  const result = `${rate(eight.ours)}; bare ${rate(eight.bare)}; ${times(eight.ours / eight.bare)} the time`;
  return [within(1.5, 'Send', one.ours, one.bare), { ...within(1.5, '8 writers', eight.ours, eight.bare), result }];
}

/** The time that all threads of a process have spent on a CPU, in Linux's ticks of 10 ms. */
function cpuMs(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

async function idleWaiter(): Promise<Row> {
  const row = { measure: 'CPU of an idle waiter', target: 'under 0.2 %' };
  if (process.platform !== 'linux') return { ...row, result: 'needs /proc' };
  const [waiter] = (await ourAgents(await newFolder(), 1)) as [StdioClient];
  use(waiter, 'wait_for_messages', { timeout: 0 }).catch(() => {});
  // Node collects the garbage of its start-up some eight seconds in.
  await sleep(12_000);
  const before = cpuMs(waiter.process.pid);
  await sleep(IDLE_SECONDS * 1000);
  const used = cpuMs(waiter.process.pid) - before;
  await waiter.close();
  return {
    ...row,
    result: `${used} ms in ${IDLE_SECONDS} s, counted in steps of 10 ms`,
    met: used / (IDLE_SECONDS * 1000) < 0.002,
  };
}

export async function waking(): Promise<Row[]> {
  const { ours, bare } = await beside(newFolder, 2, (clients) => repeat(40, () => sendToWaiter(clients)));
  return [within(1.5, 'Send until a waiter in another process has it', ours, bare), await idleWaiter()];
}
