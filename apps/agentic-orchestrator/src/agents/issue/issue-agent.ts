import * as z from 'zod';
import { ask } from '../../model/ask.ts';
import { tagged } from '../../text/prompt-parts.ts';
import type { BaseAgent } from '../agent.ts';
import { type IssueText, issuePrompt } from './issue-text.ts';
import { IMPACTS, meanings, PRIORITIES } from './label-set.ts';

const SYSTEM = `You triage GitHub issues for a team of coding agents. Judge by the facts given, not by the issue's tone.
If the issue already carries a priority or an impact label, keep to it unless the facts clearly contradict it.
"Done" is defined when a developer who can read the repository could tell whether a change resolves the issue. \
Do not ask what the code would answer. Write in the language of the issue.`;

const analysisSchema = z.object({
  priority: z.enum(PRIORITIES).describe(meanings('priority')),
  impact: z.enum(IMPACTS).describe(meanings('impact')),
  done_when: z.array(z.string()).describe('The conditions of completion. Empty if the issue does not define them.'),
  questions: z.array(z.string()).describe('What a person must answer before work can start. Usually empty.'),
  ai_executable: z.boolean().describe('Whether changing files in the repository is enough to resolve the issue.'),
  assignee_suggestion: z.string().describe('"CodeGenAgent", or the role of the person who is needed instead.'),
});

export type Analysis = z.infer<typeof analysisSchema>;

const isReady = ({ ai_executable, done_when, questions }: Analysis): boolean =>
  ai_executable && done_when.length > 0 && questions.length === 0;

export async function analyzeIssue(agent: BaseAgent, issue: IssueText, labels: readonly string[]): Promise<Analysis> {
  const analysis = await ask(agent.model, {
    system: SYSTEM,
    prompt: `${issuePrompt(issue)}\n\n${tagged('labels', labels.join('\n'))}`,
    schema: analysisSchema,
    objection: (answer) =>
      isReady(answer) || answer.questions.length > 0
        ? undefined
        : 'Work cannot start on this analysis, so "questions" must say what a person has to settle.',
  });
  agent.recordMetric('questions', analysis.questions.length);
  return { ...analysis, ai_executable: isReady(analysis) };
}
