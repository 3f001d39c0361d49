import * as z from 'zod';
import { ask } from '../../model/ask.ts';
import type { ChangedFile } from '../../review/index.ts';
import { paragraphs } from '../../text/inert-text.ts';
import { mask } from '../../text/mask.ts';
import { tagged } from '../../text/prompt-parts.ts';
import type { BaseAgent } from '../agent.ts';
import { patchOf } from '../review/diff-text.ts';

const DIFF_LIMIT = 100_000;
const FILE_LIST_LIMIT = 20_000;

const SYSTEM = `You describe a pull request for its reviewers. Say only what the diff shows. The results of the checks \
are added for you: claim none. Each item is one plain sentence. Write in the language of the issue.`;

const descriptionSchema = z.object({
  title: z.string().trim().min(1).describe('At most 70 characters, with no issue number.'),
  summary: z.array(z.string()).min(1).describe('One to three points: what changes, and why.'),
  changes: z.array(z.object({ kind: z.enum(['Added', 'Updated', 'Fixed', 'Removed']), text: z.string() })),
  test_plan: z.array(z.string()).describe('What a reviewer should try by hand.'),
  release_notes: z.array(z.string()).describe('What users will notice. Empty if nothing.'),
});

export type Description = z.infer<typeof descriptionSchema>;

export async function describeChange(
  agent: BaseAgent,
  { request, notes, files }: { request: string; notes: readonly string[]; files: readonly ChangedFile[] },
): Promise<Description> {
  return ask(agent.model, {
    system: SYSTEM,
    prompt: paragraphs(
      request,
      tagged('author_notes', notes.join('\n')),
      tagged('files', files.map(({ status, path }) => `${status} ${path}`).join('\n'), FILE_LIST_LIMIT),
      tagged('diff', mask(files.map(patchOf).join('\n')), DIFF_LIMIT),
    ),
    schema: descriptionSchema,
  });
}
