import * as z from 'zod';
import { ask } from '../../model/ask.ts';
import { type ChangedFile, formatReview } from '../../review/index.ts';
import type { Issue, ReviewOutput } from '../../review/review-output.ts';
import { paragraphs } from '../../text/inert-text.ts';
import { mask } from '../../text/mask.ts';
import { tagged } from '../../text/prompt-parts.ts';
import type { BaseAgent } from '../agent.ts';
import { diffParts, numbered, patchOf } from './diff-text.ts';

const PART_LIMIT = 200_000;
/** About half of a run's default budget of tokens. */
const DIFF_LIMIT = 4_000_000;
const CHECKS_LIMIT = 10_000;

const SYSTEM = `You review a change to a repository. Its checks have been run, and you are shown their results: do not \
repeat them. Look for what they cannot see: wrong behaviour, requirements that are not met, security faults, tests that \
prove nothing, and work that nobody asked for. Report only what you can point to in the diff.
You see only the diff, so do not take what lies outside it to be missing. An error must be fixed before merging; a warning should be; info is a remark. Write in the language of the issue, if any.`;

const opinionSchema = z.object({
  findings: z.array(
    z.object({
      severity: z.enum(['error', 'warning', 'info']),
      category: z.enum(['correctness', 'requirements', 'security', 'tests', 'performance', 'maintainability']),
      file: z.string().describe('Empty if the finding is about no one file.'),
      line: z.int().min(0).describe("As in the diff's margin, or 0."),
      message: z.string().describe('What is wrong, and how to fix it.'),
    }),
  ),
  recommendations: z.array(z.string()).describe('Advice that need not hold the change up.'),
  approved: z.boolean().describe('False if the change must not be merged as it is.'),
});

export interface Opinion {
  issues: Issue[];
  recommendations: string[];
  approved: boolean;
}

export interface Evidence {
  /** What the change is meant to do, if that is known. */
  request?: string | undefined;
  files: readonly ChangedFile[];
  measured: ReviewOutput;
}

/** The model's reading of a diff. It is handed text and no tools, so it cannot change code. */
export async function readChange(
  agent: Pick<BaseAgent, 'model'>,
  { request, files, measured }: Evidence,
): Promise<Opinion> {
  if (files.reduce((sum, file) => sum + patchOf(file).length, 0) > DIFF_LIMIT) {
    const message = `No model read the diff, which has over ${DIFF_LIMIT} characters. Split the change, or name target_files.`;
    const issue: Issue = { severity: 'error', file: '', line: 0, message, rule: 'model/unread' };
    return { issues: [issue], recommendations: [], approved: false };
  }
  // Masked before they are cut, since half of a key is not recognised as one.
  const patches = files.map((file) => ({ path: file.path, text: numbered(mask(patchOf(file))) }));
  const parts = diffParts(patches, PART_LIMIT);
  const opinion: Opinion = { issues: [], recommendations: [], approved: true };
  for (const [index, part] of parts.entries()) {
    const { findings, recommendations, approved } = await ask(agent.model, {
      system: SYSTEM,
      prompt: paragraphs(
        request,
        tagged('checks', formatReview(measured), CHECKS_LIMIT),
        parts.length > 1 && `This is part ${index + 1} of ${parts.length} of the diff. Judge this part alone.`,
        tagged('diff', part),
      ),
      schema: opinionSchema,
    });
    opinion.issues.push(...findings.map(({ category, ...finding }) => ({ ...finding, rule: `model/${category}` })));
    opinion.recommendations.push(...recommendations);
    opinion.approved &&= approved;
  }
  return opinion;
}
