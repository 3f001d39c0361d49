import { TroikaError } from '@troika-mcp/core/validation';
import { verdictOn } from '../agents/coordinator/decisions.ts';
import type { ReviewOutput } from '../review/review-output.ts';
import type { Change } from '../run/results.ts';
import type { Run } from '../run/run.ts';
import { analyze } from './analyze.ts';
import { currentChange } from './current-change.ts';
import { answerFeedback, type Published, publish } from './publish.ts';
import { review } from './review.ts';
import { writeCode } from './write-code.ts';

export type Ending =
  | { kind: 'needs_answers'; questions: string[] }
  | { kind: 'unchanged'; explanation: string }
  | { kind: 'published'; change: Change; review: ReviewOutput; published: Published };

/** Feedback that needs no change, such as a question, is answered once and not tried again on every run. */
async function answerWithoutChange(run: Run, error: unknown): Promise<Ending> {
  if (run.brief.purpose !== 'revise' || !(error instanceof TroikaError) || error.code !== 'NO_CHANGE') throw error;
  await answerFeedback(run, 'The review comments led to no change.', [error.message]);
  return { kind: 'unchanged', explanation: error.message };
}

/** Issue, Coordinator, CodeGen, Review and PR. Each stage skips what the journal already holds. */
export async function runPipeline(run: Run): Promise<Ending> {
  if (run.brief.purpose === 'implement') {
    const { ai_executable, questions } = await analyze(run);
    if (!ai_executable) return { kind: 'needs_answers', questions };
  }
  try {
    if (!run.saved('change')) await writeCode(run);
  } catch (error) {
    return answerWithoutChange(run, error);
  }
  for (;;) {
    const change = await currentChange(run);
    const reviewed = { ...change, review: await review(run, change) };
    if (verdictOn(reviewed, run.config.limits.repairs) === 'publish') {
      return {
        kind: 'published',
        change,
        review: reviewed.review,
        published: await publish(run, change, reviewed.review),
      };
    }
    await writeCode(run, reviewed);
  }
}
