import { realpath } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { listTree } from '../confinement/tree.ts';
import { TreeStore } from '../confinement/tree-store.ts';
import { GitError, runGit } from '../git/run-git.ts';
import type { Worktree } from '../git/stage-all.ts';
import { planChecks } from './checks/detect.ts';
import { outcomeOf } from './checks/outcome.ts';
import { checkedTree, protectionOf } from './checks/protected-files.ts';
import { runChecks, timed } from './checks/run-checks.ts';
import { Sites } from './checks/sites.ts';
import type { ChecksConfig } from './checks-config.ts';
import { type ChangedFile, readDiff } from './diff.ts';
import { gatherEvidence } from './evidence.ts';
import { isJavaScript, needsCoverage } from './file-kinds.ts';
import type { ReviewOutput } from './review-output.ts';
import { findNewSecrets } from './secrets.ts';
import { findTampering } from './tampering.ts';
import { judge } from './verdict.ts';

export interface ReviewRequest {
  worktree: Worktree;
  /** A branch or commit. The change is measured from where `HEAD` left it. */
  base: string;
  /** As the base has it. */
  checks?: ChecksConfig | undefined;
  cacheFolder: string;
  /** The worktree is the user's own, so their git settings and installed dependencies can be trusted. */
  ownCheckout?: boolean | undefined;
  hidden?: readonly string[] | undefined;
  /** Files or folders to which lint findings and coverage are narrowed. */
  targetFiles?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((text: string) => void) | undefined;
}

export interface Review {
  output: ReviewOutput;
  files: ChangedFile[];
  /** The id of the tree that was reviewed. */
  tree: string;
}

function explained(code: string, message: string, next: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof GitError && error.exitCode ? new TroikaError(code, message, { next, cause: error }) : error;
  };
}

/** The checkout that `folder` is in. */
export async function findCheckout(folder: string): Promise<Worktree> {
  const places = await runGit(folder, ['rev-parse', '--absolute-git-dir', '--show-toplevel'], {
    userConfig: true,
  }).catch(
    explained(
      'NOT_A_CHECKOUT',
      `${folder} is not in a git checkout.`,
      'Run this in one, or set GITHUB_REPOSITORY_PATH.',
    ),
  );
  const [gitDir = '', workTree = ''] = places.split('\n');
  return { gitDir, workTree: await realpath(workTree) };
}

/** Whether a path lies in one of `targetFiles`. With none, all do. */
export function targetFilter(workTree: string, targetFiles: readonly string[] = []): (path: string) => boolean {
  const targets = targetFiles.map((path) => relative(workTree, resolve(workTree, path)));
  return (path) => targets.length === 0 || targets.some((target) => !target || `${path}/`.startsWith(`${target}/`));
}

async function review(request: ReviewRequest, store: TreeStore, base: string): Promise<Review> {
  const { worktree, checks: config = {}, ownCheckout, cacheFolder, signal, onProgress } = request;
  const tree = await store.snapshot(worktree, ownCheckout);
  const [before, after, files] = await Promise.all([
    listTree(store, base),
    listTree(store, tree),
    readDiff(store, base, tree),
  ]);
  const isTarget = targetFilter(worktree.workTree, request.targetFiles);
  const targets = files.filter(({ path }) => isTarget(path));
  if (targets.length === 0) {
    throw new TroikaError(
      'NO_CHANGE',
      `${files.length > 0 ? 'None of the target files' : 'Nothing'} differs from ${request.base}.`,
    );
  }
  const change = { store, base: before, head: after };
  const plan = await planChecks(store, before, config);
  const protection = protectionOf(change, plan, config);
  const sites = new Sites(change, {
    plan,
    cacheFolder,
    signal,
    setup: config.setup,
    build: config.build,
    timeoutMs: config.timeoutSeconds && config.timeoutSeconds * 1000,
    hidden: [worktree.workTree, ...(request.hidden ?? [])],
    checkout: ownCheckout ? worktree.workTree : undefined,
    covered: targets
      .filter(({ path, added }) => added.length > 0 && isJavaScript(path) && needsCoverage(path))
      .map(({ path }) => path),
  });
  try {
    const secrets = await timed(null, async () => {
      const issues = await findNewSecrets(store, base, tree, files);
      return outcomeOf('secrets', { issues }, issues);
    });
    const outcomes = await runChecks({
      checks: plan.checks,
      sites,
      tree: await checkedTree(change, protection),
      files,
      isTarget,
      onProgress,
    });
    const tampering = await findTampering(change, files, protection);
    return { output: judge(gatherEvidence([secrets, ...outcomes], tampering, targets)), files: targets, tree };
  } finally {
    await sites.close();
  }
}

/** Measures a worktree, as it stands, against its base. Checks run in private copies; the worktree is only read. */
export async function reviewChange(request: ReviewRequest): Promise<Review> {
  const { worktree, base } = request;
  const forkPoint = await runGit(worktree, ['merge-base', '--end-of-options', base, 'HEAD']).catch(
    explained(
      'UNKNOWN_BASE',
      `"${base}" is no branch or commit that shares history with HEAD.`,
      'Check the name; in a shallow clone, fetch more history.',
    ),
  );
  const store = await TreeStore.borrowing(worktree);
  return review(request, store, forkPoint).finally(() => store.close());
}
