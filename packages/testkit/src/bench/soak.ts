import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Row } from './report.ts';

const CALLS = 100_000;
const SPAN = CALLS / 5;
/** A pool empties and refills, so a reading is the peak over this many calls. */
const SAMPLED_CALLS = 20;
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
    const checkpoint = Math.ceil(index / SPAN) - 1;
    if ((checkpoint + 1) * SPAN - index >= SAMPLED_CALLS) continue;
    await delay(100);
    for (const [name, read] of Object.entries(GAUGES)) {
      const peaks = readings.get(name) ?? [];
      peaks[checkpoint] = Math.max(peaks[checkpoint] ?? 0, Math.ceil(read(pid, folder)));
    }
  }
  return [...readings].map(([name, values]) => ({
    measure: `Soak, every ${SPAN} calls: ${name}`,
    result: values.join(', '),
    target,
    met: Math.max(...values) <= (values[0] ?? 0) * ALLOWED_GROWTH + 1,
  }));
}
