import { extname } from 'node:path';
import { clip } from '@troika-mcp/core/validation';
import type { Tree } from '../confinement/tree.ts';
import type { Measurement } from './checks/run-check.ts';
import type { ChangedFile } from './diff.ts';
import { isCode, isJavaScript, needsCoverage } from './file-kinds.ts';
import type { LineHits } from './reports/lcov.ts';
import type { Finding } from './review-output.ts';

/** Blank, a comment, or only punctuation. */
const NOT_CODE = /^\s*(\/\/|\/\*|\*|#|[\s()[\]{};,]*$)/;

export const OF_BUILT_FILES = 'the coverage report names only files that are not in the repository, such as built ones';

/** Tests that run a build say nothing of which source lines they reach. */
export function isOfBuiltFiles(hits: LineHits, tree: Tree): boolean {
  const measured = [...hits.keys()].filter(needsCoverage);
  return measured.length > 0 && !measured.some((path) => tree.has(path));
}

function describeLines(lines: number[]): string {
  const runs: [number, number][] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else runs.push([line, line]);
  }
  return clip(runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', '), 200);
}

/** The share of added executable lines that the tests ran, or null if there are none, and the lines that they missed. */
export function changedLineCoverage(
  files: ChangedFile[],
  { hits, isComplete }: NonNullable<Measurement['coverage']>,
): { percent: number | null; findings: Finding[] } {
  const kindOf = (path: string): string => (isJavaScript(path) ? '.js' : extname(path));
  const measuredKinds = new Set(Array.from(hits.keys(), kindOf));
  const findings: Finding[] = [];
  let [total, missed] = [0, 0];
  for (const { path, added } of files.filter((file) => needsCoverage(file.path))) {
    const lines = hits.get(path);
    // Many tools leave out a file that no test loads. None of its code ran.
    const isUnloaded = !lines && !isComplete && (hits.size === 0 ? isCode(path) : measuredKinds.has(kindOf(path)));
    const executable = added.filter(({ line, text }) => (isUnloaded || lines?.has(line)) && !NOT_CODE.test(text));
    const unrun = executable.map(({ line }) => line).filter((line) => !lines?.get(line));
    total += executable.length;
    missed += unrun.length;
    if (unrun[0] === undefined) continue;
    const message = `No test runs these changed lines: ${describeLines(unrun)}.`;
    findings.push({
      source: 'coverage',
      severity: 'info',
      file: path,
      line: unrun[0],
      message,
      rule: 'coverage/uncovered',
    });
  }
  // Rounded down, so that 69.99 does not pass for 70.
  return { percent: total === 0 ? null : Math.floor(((total - missed) * 1000) / total) / 10, findings };
}
