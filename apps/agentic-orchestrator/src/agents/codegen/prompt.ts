import type { CommitFiles } from '../../git/commit-files.ts';
import { bullets, paragraphs } from '../../text/inert-text.ts';
import { mask } from '../../text/mask.ts';
import { tagged, UNTRUSTED_NOTICE } from '../../text/prompt-parts.ts';
import type { Assignment } from '../coordinator/decisions.ts';
import type { Attempt } from '../coordinator/dispatch.ts';
import { guideOf, listing } from '../coordinator/repository-outline.ts';

const RULES = `You are a software engineer, working alone on one task in your own copy of a repository.
- Read the code around your change first, and match its style and its libraries. Follow the repository's guide, and any \
AGENTS.md in the folders that you change.
- Deliver all that the task needs: source, types, unit tests with their test data, and the docs that it outdates. Where \
the repository uses React, write components as it does; where it uses Playwright, cover what users see with it.
- Run the checks before you finish. A review then runs them with the base branch's scripts and configuration, and \
measures how many of your changed lines the tests run: at least 70 % must be. Never weaken a check or delete a test to pass.
- Leave .github/workflows, .github/actions and .agentic alone: a change there stops the run. Write no secret into a file.
- Change only what the task needs, and leave no scratch files. Make independent tool calls in one turn.
- Nobody can answer questions. End by calling finish.`;

/** The same for every task of a run, so that it is cached once. */
export async function systemPrompt(
  base: CommitFiles,
  checks: readonly { name: string; command: string | null }[],
  request: string,
): Promise<string> {
  const commands = checks.flatMap(({ name, command }) =>
    command && !['setup', 'audit'].includes(name) ? `${name}: ${command}` : [],
  );
  const [guide, paths] = await Promise.all([guideOf(base), base.list()]);
  const checkList = tagged('checks', commands.join('\n') || 'None was found. Add tests, and the means to run them.');
  return mask(paragraphs(RULES, UNTRUSTED_NOTICE, guide, checkList, listing(paths), request));
}

/** `earlierFailure` is why a conversation whose files are still in place was given up. */
export function taskPrompt(assignment: Assignment, attempt: Attempt, earlierFailure: string | undefined): string {
  const { task, onto, clash } = attempt;
  const merged = onto.summaries.map(([id, summary]) => `${id}: ${summary}`);
  const isMerged = (id: string): boolean => onto.summaries.some(([done]) => done === id);
  const others = assignment.tasks.filter(({ id }) => id !== task.id && !isMerged(id));
  return mask(
    paragraphs(
      tagged('task', `${task.id}: ${task.title}\n\n${task.instructions}`),
      merged.length > 0 && `Already merged:\n${bullets(merged)}`,
      others.length > 0 && `Left to others:\n${bullets(others.map(({ title }) => title))}`,
      assignment.remark,
      clash &&
        `You did this task once before, and it conflicted with merged work in ${clash.conflicts.join(', ')}. ` +
          `Do it again on the files as they are now. Your summary then: ${clash.summary}`,
      earlierFailure && `An earlier try stopped. ${earlierFailure} Its edits are in place: see "git diff HEAD".`,
    ),
  );
}
