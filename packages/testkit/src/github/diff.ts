import type { BareRepository } from './bare-repository.ts';

const LISTED_FILES = 3000;
const STATUSES: Record<string, string> = { A: 'added', D: 'removed', M: 'modified', R: 'renamed', T: 'changed' };

export interface ChangedFile {
  filename: string;
  previous_filename?: string;
  status: string;
  additions: number;
  deletions: number;
  changes: number;
  /** Absent for a binary file and for a plain rename. */
  patch?: string;
}

export function changedFiles(git: BareRepository, range: string): ChangedFile[] {
  const fields = git.run(['diff', '-M', '--name-status', '-z', range]).split('\0').slice(0, -1);
  const sections = git
    .run(['diff', '-M', range])
    .split(/(?:^|\n)diff --git /)
    .slice(1);
  const files: ChangedFile[] = [];
  while (fields.length > 0 && files.length < LISTED_FILES) {
    const [letter = ''] = fields.shift() ?? '';
    const previous = letter === 'R' ? fields.shift() : undefined;
    // git shows a change of type as a deletion and an addition.
    if (letter === 'T') sections.shift();
    const patch = sections.shift()?.match(/\n(@@ .*)/s)?.[1];
    const count = (sign: string): number => patch?.split('\n').filter((line) => line[0] === sign).length ?? 0;
    files.push({
      filename: fields.shift() ?? '',
      previous_filename: previous,
      status: STATUSES[letter] ?? 'changed',
      additions: count('+'),
      deletions: count('-'),
      changes: count('+') + count('-'),
      patch,
    });
  }
  return files;
}

/** The hunk that shows both lines on that side, if one does. Only there can a review comment go. */
export function hunkAround(patch: string, side: string, first: number, last: number): string | undefined {
  return patch.split(/\n(?=@@ )/).find((hunk) => {
    const [, start, length = 1] = hunk.match(side === 'LEFT' ? /^@@ -(\d+)(?:,(\d+))?/ : /\+(\d+)(?:,(\d+))? @@/) ?? [];
    return Number(start) <= first && first <= last && last < Number(start) + Number(length);
  });
}
