import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Row } from './report.ts';

const CALLS = 100_000;
const CHECKPOINTS = 5;
/** Caches and the garbage collector settle in the first fifth; later readings may pass its level by this much. */
const ALLOWED_GROWTH = 1.25;

const GAUGES: Record<string, (pid: number, folder: string) => number> = {
  'memory (MB)': (pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024,
  descriptors: (pid) => readdirSync(`/proc/${pid}/fd`).length,
  'child processes': (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g)?.length ?? 0,
  'disk (MB)': (_, folder) => Number.parseInt(execFileSync('du', ['-sk', folder], { encoding: 'utf8' }), 10) / 1024,
};

/** Makes 100,000 calls, and reports what the server with this `pid` and its data `folder` hold along the way. */
export async function soak(pid: number, folder: string, call: (index: number) => Promise<unknown>): Promise<Row[]> {
  const target = `within ${ALLOWED_GROWTH}x of the first`;
  if (process.platform !== 'linux') return [{ measure: 'Soak', result: "needs Linux's /proc", target }];
  const readings = new Map(Object.keys(GAUGES).map((name) => [name, [] as number[]]));
  for (let index = 1; index <= CALLS; index++) {
    await call(index);
    if (index % (CALLS / CHECKPOINTS) !== 0) continue;
    await delay(1000);
    for (const [name, read] of Object.entries(GAUGES)) readings.get(name)?.push(Math.ceil(read(pid, folder)));
  }
  return [...readings].map(([name, values]) => ({
    measure: `Soak, every ${CALLS / CHECKPOINTS} calls: ${name}`,
    result: values.join(', '),
    target,
    met: Math.max(...values) <= (values[0] ?? 0) * ALLOWED_GROWTH + 1,
  }));
}
