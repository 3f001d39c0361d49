import * as z from 'zod';
import { describeEnd } from '../../confinement/index.ts';
import { OUTPUT_BYTES } from '../size-limits.ts';
import type { Measurement, Site } from './run-check.ts';

export interface Comparison {
  score: number | null;
  summary: string;
  failure?: Measurement['failure'];
}

const ROUNDS = 3;
const WALL_TIME = 'wall time';
const figure = z.object({ name: z.string(), value: z.number().positive(), higherIsBetter: z.boolean().optional() });

/** The figures that a benchmark printed as lines of JSON, each turned so that less is better. */
function parseCosts(output: string): [string, number][] {
  return (output.match(/^\{.*\}$/gm) ?? []).flatMap((line): [string, number][] => {
    try {
      const { name, value, higherIsBetter } = figure.parse(JSON.parse(line));
      return [[name, higherIsBetter ? 1 / value : value]];
    } catch {
      return [];
    }
  });
}

/** Runs the two sides in turns, so that both meet the same load, and compares the best of each. */
export async function compareSpeed(command: string, head: Site, base: Site): Promise<Comparison> {
  const [before, after] = [new Map<string, number>(), new Map<string, number>()];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [site, best] of [
      [head, after],
      [base, before],
    ] as const) {
      const costs: [string, number][] = [];
      const onText = (text: string): void => {
        for (const cost of parseCosts(text)) costs.push(cost);
      };
      const ran = await site.confinement.run(command, {
        signal: site.signal,
        timeoutMs: site.timeoutMs,
        outputLimit: OUTPUT_BYTES,
        onText,
      });
      if (ran.code !== 0) {
        const summary = `\`${command}\` ${describeEnd(ran)}${site === base ? ' on the base' : ''}`;
        return {
          score: null,
          summary,
          failure: { status: site === base ? 'not_measured' : 'crashed', summary, output: ran.output },
        };
      }
      if (costs.length === 0) costs.push([WALL_TIME, ran.seconds]);
      for (const [name, cost] of costs) best.set(name, Math.min(cost, best.get(name) ?? cost));
    }
  }
  const ratios = Array.from(before, ([name, cost]) => ({
    name,
    ratio: cost / (after.get(name) ?? Number.POSITIVE_INFINITY),
  }));
  const { name, ratio } = ratios.reduce((a, b) => (b.ratio < a.ratio ? b : a));
  const summary = ratio === 0 ? `${name} is no longer reported` : `${name} is at ${ratio.toFixed(2)}x the base's speed`;
  return { score: Math.min(100, Math.floor(ratio * 100)), summary };
}
