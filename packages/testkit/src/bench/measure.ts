import { readFileSync } from 'node:fs';

/** How long `work` takes, in milliseconds. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function quantile(samples: readonly number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? Number.NaN;
}

export const median = (samples: readonly number[]): number => quantile(samples, 0.5);

/** Medians of several contestants, who take turns so that a slow moment of the machine hits all alike. */
export async function alternate<Name extends string>(
  rounds: number,
  contestants: Record<Name, () => Promise<number | number[]>>,
): Promise<Record<Name, number>> {
  const names = Object.keys(contestants) as Name[];
  const samples = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    for (const name of names) samples.get(name)?.push(...[await contestants[name]()].flat());
  }
  return Object.fromEntries(names.map((name) => [name, median(samples.get(name) ?? [])])) as Record<Name, number>;
}

/** The most memory that a process has held, in MB, or undefined where Linux's `/proc` is missing. */
export function peakMemoryMb(pid: number | undefined): number | undefined {
  if (process.platform !== 'linux') return undefined;
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
}
