import { join } from 'node:path';
import { parsePatch, type StructuredPatch } from 'diff';
import { type Repository, runGit } from '../git/run-git.ts';

export interface ChangedFile {
  path: string;
  /** The same as `path`, unless the file was renamed. */
  oldPath: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  binary: boolean;
  added: { line: number; text: string }[];
  removed: string[];
  /** The lines of the new file that the diff shows, ends included. */
  hunks: { start: number; end: number }[];
  /** This file's part of the unified diff. It may hold secrets. */
  patch: string;
}

function statusOf({ isCreate, isDelete, isRename }: StructuredPatch): ChangedFile['status'] {
  if (isCreate) return 'added';
  if (isDelete) return 'deleted';
  return isRename ? 'renamed' : 'modified';
}

function changedFile(patch: string): ChangedFile {
  const parsed = parsePatch(patch)[0] as StructuredPatch;
  const name = (side: string | undefined): string | undefined => (side === '/dev/null' ? undefined : side?.slice(2));
  const path = name(parsed.newFileName) ?? name(parsed.oldFileName) ?? '';
  const file: ChangedFile = {
    path,
    oldPath: name(parsed.oldFileName) ?? path,
    status: statusOf(parsed),
    binary: parsed.isBinary ?? false,
    added: [],
    removed: [],
    hunks: [],
    patch,
  };
  for (const { newStart, newLines, lines } of parsed.hunks) {
    if (newLines > 0) file.hunks.push({ start: newStart, end: newStart + newLines - 1 });
    let line = newStart;
    for (const row of lines) {
      const text = row.slice(1).replace(/\r$/, '');
      if (row.startsWith('+')) file.added.push({ line: line++, text });
      else if (row.startsWith('-')) file.removed.push(text);
      else if (row.startsWith(' ')) line++;
    }
  }
  return file;
}

/** What changed between two commits or trees. With `asText`, binary files are read as lines too. */
export async function readDiff(
  { gitDir }: Repository,
  from: string,
  to: string,
  asText = false,
): Promise<ChangedFile[]> {
  const args = ['diff-tree', '-r', '--patch', '--find-renames', '-l3000', ...(asText ? ['--text'] : [])];
  // With no files and no index there are no attributes, by which a change could pass its text off as binary.
  const env = { GIT_INDEX_FILE: join(gitDir, 'no-index') };
  const patch = await runGit({ gitDir }, [...args, '--end-of-options', from, to], { env });
  return patch ? `${patch}\n`.split(/(?<=\n)(?=diff --git )/).map(changedFile) : [];
}
