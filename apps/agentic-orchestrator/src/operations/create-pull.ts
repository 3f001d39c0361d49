import { readMarker } from '../github/markers.ts';
import type { Pull } from '../github/pulls.ts';
import { currentChange } from '../pipeline/current-change.ts';
import { publish } from '../pipeline/publish.ts';
import { review } from '../pipeline/review.ts';
import type { RunRequest } from '../run/choose-run.ts';
import type { Run } from '../run/run.ts';
import { paragraphs } from '../text/inert-text.ts';
import type { CallContext, Result } from './operation.ts';
import { withRun } from './with-run.ts';

/** What the last review said, as the pull request itself records it. Null if its marker was removed. */
export function passedOn(pull: Pull): boolean | null {
  const verdict = readMarker(pull.body)?.data.review;
  return verdict === undefined ? null : verdict === 'passed';
}

/** Where a dry run leaves its work. */
export function whereToLook({ session, brief }: Run, textPath: string): string {
  return `Nothing was written to GitHub.\nPR text: ${textPath}\nBranch: git fetch "${session.clone.gitDir}" "${brief.branch}"`;
}

function unchanged(pull: Pull): Result {
  const { number: pr_number, url: pr_url, title, body, reviewers, branch } = pull;
  const data = { pr_number, pr_url, title, body: body ?? '', reviewers, passed: passedOn(pull), branch };
  return {
    ok: true,
    verdict: `#${pr_number} is up to date`,
    data,
    text: `${title}\n${pr_url}\nThere is no new code to push.`,
  };
}

export function createPull(request: RunRequest, context: CallContext): Promise<Result> {
  return withRun(context, request, {
    needsSandbox: true,
    async work(run) {
      const { pull } = run.situation;
      if (pull && !run.saved('change')) return [unchanged(pull), 'paused'];
      const change = await currentChange(run);
      const reviewed = await review(run, change);
      const published = await publish(run, change, reviewed);
      const { dryRun, clone } = run.session;
      const data = { ...published, passed: reviewed.passed, branch: run.brief.branch, clone: clone.gitDir };
      const text = paragraphs(published.title, published.pr_url ?? whereToLook(run, published.text_path));
      const verdict = `${dryRun ? 'dry run' : `#${published.pr_number}`}${reviewed.passed ? '' : ', not passing'}`;
      return [{ ok: true, verdict, data, text }, dryRun ? 'paused' : 'published'];
    },
  });
}
