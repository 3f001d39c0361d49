import { type Repository, runGit, runGitForBytes } from './run-git.ts';

/** More than any reader of a commit's files uses. */
const READ_LIMIT = 4 * 1024 * 1024;

/** The first 4 MB of a file in a commit, following links that stay inside it, or undefined if there is no such file. */
export async function readBlob(repository: Repository, commit: string, path: string): Promise<Buffer | undefined> {
  if (path.includes('\n')) return undefined;
  const options = { input: `${commit}:${path}\n`, firstBytes: READ_LIMIT };
  const output = await runGitForBytes(repository, ['cat-file', '--batch', '--follow-symlinks'], options);
  const start = output.indexOf('\n') + 1;
  const size = /^\w+ blob (\d+)\n$/.exec(output.toString('latin1', 0, start))?.[1];
  return size === undefined ? undefined : output.subarray(start, start + Number(size));
}

/** The files of one commit, read-only. */
export interface CommitFiles {
  list(): Promise<string[]>;
  /** Undefined for a missing or binary file. */
  read(path: string): Promise<string | undefined>;
}

export const splitPaths = (output: string): string[] => output.split('\0').filter(Boolean);

export function filesAt(repository: Repository, commit: string): CommitFiles {
  return {
    list: async () => splitPaths(await runGit(repository, ['ls-tree', '-r', '-z', '--name-only', commit])),
    async read(path) {
      const bytes = await readBlob(repository, commit, path);
      return bytes && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;
    },
  };
}

/** The first of `paths` that exists. */
export async function firstFile(
  files: CommitFiles,
  paths: readonly string[],
): Promise<{ path: string; text: string } | undefined> {
  for (const path of paths) {
    const text = await files.read(path);
    if (text !== undefined) return { path, text };
  }
  return undefined;
}
