import { join } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { parsePatch, type StructuredPatch } from 'diff';
import { type Repository, runGitForBytes } from '../git/run-git.ts';
import { BINARY_DIFF_BYTES, DIFF_BYTES, DIFF_LINES, inMegabytes } from './size-limits.ts';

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

function tooLarge(excess: string): TroikaError {
  const next = 'Choose a nearer base, split the change, or have git ignore generated files.';
  return new TroikaError('TOO_LARGE', `The diff has more than ${excess}.`, { next });
}

async function diffBytes({ gitDir }: Repository, operands: string[], limit: number): Promise<Buffer> {
  // With no files and no index there are no attributes, by which a change could pass its text off as binary.
  const options = { env: { GIT_INDEX_FILE: join(gitDir, 'no-index') }, firstBytes: limit + 1 };
  const args = ['diff-tree', '-r', '--patch', '--find-renames', '-l3000', ...operands];
  const diff = await runGitForBytes({ gitDir }, args, options);
  if (diff.length > limit) throw tooLarge(inMegabytes(limit));
  return diff;
}

function patchesIn(diff: Buffer): Buffer[] {
  const patches: Buffer[] = [];
  for (let start = 0; start < diff.length; ) {
    const end = diff.indexOf('\ndiff --git ', start) + 1 || diff.length;
    patches.push(diff.subarray(start, end));
    start = end;
  }
  return patches;
}

/** What changed between two commits or trees. */
export async function readDiff(repository: Repository, from: string, to: string): Promise<ChangedFile[]> {
  const diff = await diffBytes(repository, ['--end-of-options', from, to], DIFF_BYTES);
  for (let lines = 1, at = diff.indexOf(10); at >= 0; lines++, at = diff.indexOf(10, at + 1)) {
    if (lines > DIFF_LINES) throw tooLarge(`${DIFF_LINES} lines`);
  }
  return patchesIn(diff).map((patch) => changedFile(patch.toString()));
}

/** The patches, as if they were text, of the binary ones among `files`, which are the diff of the same two trees. */
export async function readBinaryPatches(
  repository: Repository,
  from: string,
  to: string,
  files: readonly ChangedFile[],
): Promise<{ path: string; patch: Buffer }[]> {
  if (!files.some(({ binary, status }) => binary && status !== 'deleted')) return [];
  const operands = ['--text', '--irreversible-delete', '--unified=0', '--end-of-options', from, to];
  return patchesIn(await diffBytes(repository, operands, BINARY_DIFF_BYTES)).flatMap((patch, index) => {
    const file = files[index];
    return file?.binary ? { path: file.path, patch } : [];
  });
}
