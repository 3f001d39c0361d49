import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf, messageOf, TroikaError } from '../../validation/index.ts';

const SIZE_LIMIT = 64 * 1024 * 1024;

const failure = (path: string, why: string, next?: string): TroikaError =>
  new TroikaError('CONFIG_NOT_WRITTEN', `${path} cannot be changed: ${why}.`, { next });

export function readIfPresent(path: string): Buffer | undefined {
  try {
    const stats = fs.statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > SIZE_LIMIT) throw new Error(`it is larger than ${SIZE_LIMIT} bytes`);
    return fs.readFileSync(path);
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw failure(path, messageOf(error));
  }
}

/** Replacing a file needs no right to write to it, so a read-only one has to be refused here. */
export function requireWritable(path: string): void {
  if (fs.statSync(path).mode & 0o200) return;
  throw failure(path, 'it is read-only', 'Make it writable, or add what --print shows yourself.');
}

/** Returns false if a new file would be parted from the old one's other names, or have another owner. */
function renameOver(draft: string, path: string): boolean {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  const made = fs.statSync(draft);
  if (old && (old.nlink > 1 || old.uid !== made.uid || old.gid !== made.gid)) return false;
  if (old) fs.chmodSync(draft, old.mode);
  fs.renameSync(draft, path);
  return true;
}

/** A failed write leaves the file cut short, and the draft is then the only whole copy. */
function rewriteInPlace(draft: string, path: string, text: string): void {
  try {
    fs.writeFileSync(path, text, { flush: true });
  } catch (error) {
    throw failure(
      path,
      messageOf(error),
      `Its whole new text is in ${draft}: copy that into it, and delete the draft.`,
    );
  }
  fs.rmSync(draft);
}

/** Replaces the file at a physical `path` in one step, unless it no longer holds `expected`. The draft is the lock. */
export function replaceFile(path: string, expected: Buffer | undefined, text: string): void {
  const draft = `${path}.troika-draft`;
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    // People put keys in these files, so a new one is private.
    fs.writeFileSync(draft, text, { flag: 'wx', mode: 0o600, flush: true });
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') throw failure(path, 'another init is at work', `If none is, delete ${draft}.`);
    if ((error as NodeJS.ErrnoException).syscall === 'write') fs.rmSync(draft);
    throw failure(path, messageOf(error));
  }
  try {
    const current = readIfPresent(path);
    if (current?.toString() !== expected?.toString()) throw new Error('another program has just written to it');
    if (renameOver(draft, path)) return;
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw failure(path, messageOf(error), 'Run init again.');
  }
  rewriteInPlace(draft, path, text);
}
