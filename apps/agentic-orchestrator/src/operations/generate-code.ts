import { plural } from '@troika-mcp/core/jobs';
import { TroikaError } from '@troika-mcp/core/validation';
import { checkOutChange, currentChange } from '../pipeline/current-change.ts';
import { measure, savedReview } from '../pipeline/review.ts';
import { writeCode } from '../pipeline/write-code.ts';
import { isTestFile, readDiff } from '../review/index.ts';
import type { RunRequest } from '../run/choose-run.ts';
import type { Run } from '../run/run.ts';
import { bullets, paragraphs } from '../text/inert-text.ts';
import type { CallContext, Result } from './operation.ts';
import { withRun } from './with-run.ts';

function typeOf(path: string): 'source' | 'test' | 'types' | 'docs' {
  if (isTestFile(path)) return 'test';
  if (/\.d\.[cm]?ts$|\.pyi$|(?:^|[/.])types?\.[cm]?ts$|(?:^|\/)types\//.test(path)) return 'types';
  return /\.(?:mdx?|rst|adoc)$|^docs?\//i.test(path) ? 'docs' : 'source';
}

/** Writes the code, or repairs it if its review has failed. Otherwise the code that is there stands. */
async function advance(run: Run): Promise<void> {
  const { purpose, pull } = run.brief;
  if (purpose === 'inspect') {
    throw new TroikaError('NOTHING_TO_DO', `Pull request #${pull} is open, and has no unanswered review comments.`, {
      next: 'Comment on it, or pass restart.',
    });
  }
  if (!run.saved('change')) return void (await writeCode(run));
  const change = await currentChange(run);
  const review = savedReview(run, change);
  if (review && !review.passed) await writeCode(run, { ...change, review });
}

export function generateCode(request: RunRequest, context: CallContext): Promise<Result> {
  const startedAt = performance.now();
  return withRun(context, request, {
    needsSandbox: true,
    async work(run) {
      await advance(run);
      const change = await currentChange(run);
      const { quality_score, test_coverage, not_measured, passed } = await measure(run, change);
      const { workTree: folder } = await checkOutChange(run, change);
      const files = await readDiff(run.session.clone, run.brief.startCommit, change.commit);
      const data = {
        generated_files: files.map(({ path, status }) => ({ path, type: typeOf(path), status })),
        quality_score,
        test_coverage,
        execution_time: Math.round(performance.now() - startedAt) / 1000,
        not_measured,
        checks_passed: passed,
        summary: change.notes,
        folder,
        branch: run.brief.branch,
        clone: run.session.clone.gitDir,
      };
      const verdict = `${plural(files.length, 'file')}, checks ${passed ? 'passed' : 'not passing'}`;
      const coverage = test_coverage === null ? `not measured: ${not_measured.test_coverage}` : `${test_coverage} %`;
      const text = paragraphs(
        bullets(files.map(({ path, status }) => `${status} ${path}`)),
        `Checks: ${quality_score}/100. Coverage of changed lines: ${coverage}`,
        `Files: ${folder}\nBranch: ${data.branch} in ${data.clone}`,
      );
      return [{ ok: true, verdict, data, text }, 'paused'];
    },
  });
}
