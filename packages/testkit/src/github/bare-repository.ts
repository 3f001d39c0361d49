import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, tempFolder } from '../folders.ts';

/** Files to write, and null for each to delete. */
export type Changes = Record<string, Files[string] | null>;

export const INSTALLATION = 'github-actions[bot]';

const PRE_RECEIVE = `#!/bin/sh
[ "$REMOTE_USER" = '${INSTALLATION}' ] || exit 0
while read -r old new ref; do
  if [ -n "$(git rev-list "$new" --not --all -- .github/workflows 2>/dev/null)" ]; then
    echo 'refusing to allow a GitHub App to create or update workflow without \`workflows\` permission' >&2
    exit 1
  fi
done
`;

/** The developer's own git settings must not change what the stand-in does. */
export const GIT_ENV: NodeJS.ProcessEnv = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
};

export function identity(login: string): NodeJS.ProcessEnv {
  const email = `${login}@example.com`;
  return { GIT_AUTHOR_NAME: login, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: login, GIT_COMMITTER_EMAIL: email };
}

export class BareRepository {
  readonly path: string = tempFolder();

  constructor(defaultBranch: string) {
    this.run(['init', '--bare', '--template=', `--initial-branch=${defaultBranch}`]);
    this.run(['config', 'receive.hideRefs', 'refs/pull']);
    this.run(['config', 'uploadpack.allowAnySHA1InWant', 'true']);
    this.run(['config', 'uploadpack.allowFilter', 'true']);
    mkdirSync(join(this.path, 'hooks'));
    writeFileSync(join(this.path, 'hooks/pre-receive'), PRE_RECEIVE, { mode: 0o755 });
  }

  bytes(args: string[], env: NodeJS.ProcessEnv = {}): Buffer {
    return execFileSync('git', args, {
      cwd: this.path,
      env: { ...GIT_ENV, ...env },
      stdio: 'pipe',
      maxBuffer: 2 ** 30,
    });
  }

  /** Runs git in the repository, and gives its output without the last line break. */
  run(args: string[], env?: NodeJS.ProcessEnv): string {
    return this.bytes(args, env).toString().replace(/\n$/, '');
  }

  /** For commands whose failure is an answer. */
  attempt(args: string[]): string | undefined {
    try {
      return this.run(args);
    } catch {
      return undefined;
    }
  }

  sha(ref: string): string | undefined {
    return this.attempt(['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]);
  }

  /** Each branch's commit, by name. */
  branches(): Map<string, string> {
    const lines = this.run(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads']).split('\n');
    return new Map(lines.filter(Boolean).map((line) => line.split(' ') as [string, string]));
  }

  read(ref: string, path: string): Buffer | undefined {
    const isFile = this.attempt(['cat-file', '-t', '--end-of-options', `${ref}:${path}`]) === 'blob';
    return isFile ? this.bytes(['cat-file', 'blob', `${ref}:${path}`]) : undefined;
  }

  count(range: string): number {
    return Number(this.run(['rev-list', '--count', range]));
  }

  /** The tree of `parent` with the changes made. */
  tree(parent: string | undefined, changes: Changes): string {
    const scratch = tempFolder(Object.fromEntries(Object.entries(changes).filter(([, to]) => to !== null)) as Files);
    const env = { GIT_DIR: this.path, GIT_INDEX_FILE: join(scratch, '.git'), GIT_WORK_TREE: scratch };
    if (parent) this.run(['read-tree', parent], env);
    this.run(['-C', scratch, 'update-index', '--add', '--remove', '--', ...Object.keys(changes)], env);
    const tree = this.run(['write-tree'], env);
    rmSync(scratch, { recursive: true });
    return tree;
  }

  /** Undefined when the two conflict. */
  mergedTree(ours: string, theirs: string): string | undefined {
    return this.attempt(['merge-tree', '--write-tree', ours, theirs]);
  }

  commit(ref: string, commit: { tree: string; parents: string[]; message: string; author: string }): string {
    const parents = commit.parents.flatMap((parent) => ['-p', parent]);
    const sha = this.run(['commit-tree', commit.tree, ...parents, '-m', commit.message], identity(commit.author));
    this.run(['update-ref', ref, sha]);
    return sha;
  }
}
