import type { ChangedFile } from './diff.ts';
import type { Reported } from './reports/reported.ts';

/** Lines move, and messages quote line numbers and counts, so neither tells one issue from another. */
function keyOf({ rule, message, identity }: Reported, file: string): string {
  return JSON.stringify([file, rule, identity ?? message.replace(/\b\d+\b/g, '#')]);
}

/** The issues that the change brought. Each issue of the base excuses one like it, in the same or a renamed file. */
export function newIssues(head: Reported[], base: Reported[], files: ChangedFile[]): Reported[] {
  const newPaths = new Map(files.map(({ oldPath, path }) => [oldPath, path]));
  const addedLines = new Map(files.map(({ path, added }) => [path, new Set(added.map(({ line }) => line))]));
  const excuses = new Map<string, number>();
  for (const issue of base) {
    const key = keyOf(issue, newPaths.get(issue.file) ?? issue.file);
    excuses.set(key, (excuses.get(key) ?? 0) + 1);
  }
  // Among several alike, those on untouched lines are the old ones.
  const isOnNewLine = ({ file, line }: Reported): number => Number(addedLines.get(file)?.has(line) ?? false);
  return head
    .toSorted((a, b) => isOnNewLine(a) - isOnNewLine(b))
    .filter((issue) => {
      const key = keyOf(issue, issue.file);
      const left = excuses.get(key) ?? 0;
      excuses.set(key, left - 1);
      return left <= 0;
    });
}
