import { type Repository, runGit, runGitForBytes } from './run-git.ts';

/** The bytes of a file in a commit, following links that stay inside it, or undefined if there is no such file. */
export async function readBlob(repository: Repository, commit: string, path: string): Promise<Buffer | undefined> {
  if (path.includes('\n')) return undefined;
  const input = `${commit}:${path}\n`;
  const output = await runGitForBytes(repository, ['cat-file', '--batch', '--follow-symlinks'], { input });
  const headerEnd = output.indexOf('\n');
  return /^\w+ blob \d+$/.test(output.toString('latin1', 0, headerEnd))
    ? output.subarray(headerEnd + 1, -1)
    : undefined;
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
