import { availableParallelism, cpus } from 'node:os';

export interface Row {
  measure: string;
  result: string;
  /** Left out of a row that only informs. */
  target?: string;
  /** Undefined when there is no target, or the measure could not be taken here. */
  met?: boolean | undefined;
}

export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(2)}x`;

/** Starts a Markdown table, and returns the function that adds a row to it. */
export function startReport(title: string): (row: Row) => void {
  const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), ${process.platform}, Node ${process.version}`;
  console.log(`\n## ${title}\n\n${machine}\n\n| Measure | Result | Target | Met |\n|---|---|---|---|`);
  return ({ measure, result, target, met }) => {
    const verdict = target === undefined ? '' : met === undefined ? 'not measured' : met ? 'yes' : 'no';
    console.log(`| ${measure} | ${result} | ${target ?? ''} | ${verdict} |`);
  };
}
