import { plural } from '@troika-mcp/core/jobs';
import { requireWorkspace } from '@troika-mcp/core/validation';
import { readChange } from '../agents/review/review-agent.ts';
import { removeWorktree } from '../clone/worktree.ts';
import { type Repository, runGit } from '../git/run-git.ts';
import { Model } from '../model/model.ts';
import { meterUpTo } from '../model/tokens.ts';
import { changeFolder, currentChange } from '../pipeline/current-change.ts';
import { review } from '../pipeline/review.ts';
import { logLine } from '../progress/narration.ts';
import { addModelReview, findCheckout, formatReview, type ReviewOutput, reviewChange } from '../review/index.ts';
import type { RunRequest } from '../run/choose-run.ts';
import { configAt } from '../settings/config.ts';
import { statePath, variable } from '../settings/environment.ts';
import { checkoutFolder } from '../settings/project.ts';
import type { CallContext, Result } from './operation.ts';
import { withRun } from './with-run.ts';

const USUAL_BASES = ['origin/HEAD', 'main', 'master', 'origin/main', 'origin/master'];
const NO_MODEL = 'ANTHROPIC_API_KEY is not set, so no model read the diff.';

function resultOf(output: ReviewOutput): Result {
  const verdict = `${output.passed ? 'passed' : 'not passing'}, ${output.quality_score}/100`;
  return { ok: output.passed, verdict, data: output, text: formatReview(output) };
}

/** The base may have been guessed, so the result says what was compared. */
function checkoutResultOf(output: ReviewOutput, base: string, changedFiles: number, whyNoModel?: string): Result {
  const result = resultOf(output);
  const not_measured = { ...output.not_measured, model: whyNoModel };
  const remarks = [`Compared with ${base}: ${plural(changedFiles, 'changed file')}.`, whyNoModel];
  return {
    ...result,
    data: { ...output, not_measured, base, changed_files: changedFiles },
    text: `${result.text}\n\n${remarks.filter(Boolean).join(' ')}`,
  };
}

export function reviewIssue(
  request: RunRequest,
  targetFiles: string[] | undefined,
  context: CallContext,
): Promise<Result> {
  return withRun(context, request, {
    needsSandbox: true,
    async work(run) {
      const output = await review(run, await currentChange(run), targetFiles);
      // No later call takes an inspection up, so nothing else would remove its files.
      if (run.brief.purpose === 'inspect') await removeWorktree(changeFolder(run));
      return [resultOf(output), 'paused'];
    },
  });
}

/** A CI checkout often has the base only as a remote branch. A name that is not found is refused by the review. */
async function findBase(checkout: Repository, named: string | undefined): Promise<string> {
  for (const name of named ? [named, `origin/${named}`] : USUAL_BASES) {
    const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`];
    if (await runGit(checkout, args).catch(() => undefined)) return name;
  }
  return named ?? 'main';
}

/** Reviews the user's checkout as it stands. It needs no key, and no journal. */
export async function reviewCheckout(
  named: string | undefined,
  targetFiles: string[] | undefined,
  { workspace, signal, say }: CallContext,
): Promise<Result> {
  const worktree = await findCheckout(requireWorkspace(checkoutFolder(workspace)));
  const base = await findBase(worktree, named);
  const { checks, models, limits } = await configAt(worktree, base, base);
  const onProgress = (message: string): void => say(logLine(message));
  const place = { worktree, ownCheckout: true, cacheFolder: statePath('cache') };
  const { output, files } = await reviewChange({ ...place, base, checks, targetFiles, signal, onProgress });

  const apiKey = variable('ANTHROPIC_API_KEY');
  if (!apiKey) return checkoutResultOf(output, base, files.length, NO_MODEL);
  onProgress('reading the diff');
  const model = new Model({
    apiKey,
    baseUrl: variable('ANTHROPIC_BASE_URL'),
    id: models.review,
    meter: meterUpTo(limits.tokensPerRun),
    signal,
  });
  const opinion = await readChange({ model }, { files, measured: output });
  return checkoutResultOf(addModelReview(output, opinion), base, files.length);
}
