import { TroikaError } from '@troika-mcp/core/validation';
import { planTasks } from '../agents/coordinator/coordinator-agent.ts';
import type { Task } from '../agents/coordinator/dag.ts';
import { singleTask } from '../agents/coordinator/decisions.ts';
import { filesAt } from '../git/commit-files.ts';
import { requestOf } from '../run/brief.ts';
import type { Run } from '../run/run.ts';
import { bullets, paragraphs } from '../text/inert-text.ts';
import { tagged } from '../text/prompt-parts.ts';

const REVISION = singleTask(
  'feedback',
  'Address the review comments',
  'The issue has been implemented, and the pull request was reviewed. Address every review comment. ' +
    'In your summary, answer each one, and give your reason where you changed nothing.',
);

/** The brief, with what the Issue agent made of it. */
export function requestFor(run: Run): string {
  const doneWhen = run.saved('analysis')?.done_when ?? [];
  return paragraphs(requestOf(run.brief), doneWhen.length > 0 && tagged('done_when', bullets(doneWhen)));
}

export async function plan(run: Run): Promise<Task[]> {
  const analysis = run.saved('analysis');
  if (analysis && !analysis.ai_executable) {
    throw new TroikaError('NEEDS_ANSWERS', `The issue has open questions: ${analysis.questions.join(' ')}`, {
      next: 'Answer them on the issue first.',
    });
  }
  if (run.brief.purpose === 'revise') return run.remember('plan', async () => [REVISION]);
  const files = filesAt(run.session.clone, run.brief.startCommit);
  return (
    run.saved('plan') ??
    run.step('coordinator', 'plan', async (agent) => run.save('plan', await planTasks(agent, requestFor(run), files)))
  );
}
