import { execFile } from 'node:child_process';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A command may leave behind what we cannot delete, such as Go's read-only modules. That is no failure of ours. */
export function removeFolder(folder: string): Promise<void> {
  // Node's own removal holds a request for every file at once, and is several times slower on a large tree.
  return new Promise((resolve) => execFile('rm', ['-rf', '--', folder], () => resolve()));
}

export async function temporaryFolder(): Promise<string> {
  return realpath(await mkdtemp(join(tmpdir(), 'agentic-')));
}
