import { join } from 'node:path';
import { TroikaError } from '@troika-mcp/core/validation';
import { checkOut } from '../clone/worktree.ts';
import type { Worktree } from '../git/stage-all.ts';
import type { Change } from '../run/results.ts';
import type { Run } from '../run/run.ts';

export const changeFolder = (run: Run): string => join(run.folder, 'change');

/** The run's change as files. No command of the model's runs here. */
export function checkOutChange(run: Run, { commit }: Change): Promise<Worktree> {
  return checkOut(run.session.clone, changeFolder(run), commit);
}

/** The change that the run has made, on its local branch, or else the head of the pull request. */
export async function currentChange(run: Run): Promise<Change> {
  const { pull, startCommit, branch, issue } = run.brief;
  const change = run.saved('change');
  if (!change) {
    if (pull) return { round: 0, commit: startCommit, notes: [], protectedPaths: [] };
    throw new TroikaError('NO_CODE', `No code has been written for issue #${issue.number}.`, {
      next: 'Run codegen first.',
    });
  }
  await run.session.clone.setRef(`refs/heads/${branch}`, change.commit);
  if (change.protectedPaths.length === 0) return change;
  await checkOutChange(run, change);
  throw new TroikaError(
    'PROTECTED_PATH',
    `The change touches ${change.protectedPaths.join(', ')}, which only a person may change.`,
    {
      next: `It is on the branch ${branch} of ${run.session.clone.gitDir}: push it yourself, or restart the run.`,
    },
  );
}
