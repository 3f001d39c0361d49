import { priorityName } from '../agents/issue/label-set.ts';
import { analyze, labelsFor } from '../pipeline/analyze.ts';
import type { RunRequest } from '../run/choose-run.ts';
import { bullets, paragraphs } from '../text/inert-text.ts';
import type { CallContext, Result } from './operation.ts';
import { withRun } from './with-run.ts';

export function analyzeIssue(request: RunRequest, context: CallContext): Promise<Result> {
  return withRun(
    context,
    { ...request, rereads: true },
    {
      needsSandbox: false,
      async work(run) {
        const analysis = await analyze(run);
        const { impact, ai_executable, assignee_suggestion, done_when, questions } = analysis;
        const labels = labelsFor(run, analysis).map(({ name }) => name);
        const priority = priorityName(analysis.priority);
        const data = {
          labels,
          priority,
          impact,
          status: labels[0],
          ai_executable,
          assignee_suggestion,
          done_when,
          questions,
        };
        const text = paragraphs(
          `Labels: ${labels.join(', ')}\nSuggested assignee: ${assignee_suggestion}`,
          done_when.length > 0 && `Done when:\n${bullets(done_when)}`,
          questions.length > 0 && `To be answered first:\n${bullets(questions)}`,
        );
        const verdict = ai_executable ? 'ready for work' : 'needs answers';
        return [{ ok: true, verdict, data, text }, ai_executable ? 'paused' : 'needs_answers'];
      },
    },
  );
}
