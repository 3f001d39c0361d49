import type { Severity } from '../review-output.ts';
import { FINDINGS_IN_OUTPUT } from '../size-limits.ts';
import type { Reported } from './reported.ts';

const LINE_FORMATS = [
  // tsc, and its errors that belong to no file
  /^(?:(?<file>\S.{0,500}?)\((?<line>\d+),\d+\): )?(?<level>error) (?<rule>TS\d+): (?<message>.*)/,
  // GitHub's annotations, as Biome writes them
  /^::(?<level>error|warning|notice) title=(?<rule>[^,]*),file=(?<file>.{1,500}?),line=(?<line>\d+)[^:]*::(?<message>.*)/,
  // gcc, mypy, ruff, go vet and most others
  /^(?<file>[^\s:][^:]{0,500}):(?<line>\d+)(?::\d+)?: (?:(?<level>error|warning|note): )?(?<message>.+)/,
  // prettier --check
  /^\[warn\] (?<file>\S+\.\w+)$/,
];

const SEVERITY: Record<string, Severity> = { warning: 'warning', note: 'info', notice: 'info' };

/** The issues in a tool's plain output. `fallbackRule` is for formats that name none. */
export function parseDiagnostics(output: string, fallbackRule: string): Reported[] {
  // tsc explains an error on indented lines below it.
  const unfolded = output.replace(/error TS\d+: .*(?:\n {2}.*)+/g, (error) => error.replace(/\n +/g, ' '));
  const issues: Reported[] = [];
  for (const [text] of unfolded.matchAll(/[^\r\n]+/g)) {
    const found = LINE_FORMATS.map((format) => format.exec(text)?.groups).find(Boolean);
    if (!found) continue;
    if (issues.length === FINDINGS_IN_OUTPUT) throw new Error(`it has more than ${FINDINGS_IN_OUTPUT} findings`);
    const { file = '', line = 0, level = 'error', rule = fallbackRule, message = 'The file is not formatted.' } = found;
    issues.push({ severity: SEVERITY[level] ?? 'error', file, line: Number(line), message, rule });
  }
  return issues;
}
