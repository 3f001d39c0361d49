import { clip } from '@troika-mcp/core/validation';

const EXAMPLES = 8;

/** The kinds of doubt, gravest first. */
const HEADINGS = {
  unasked: 'Not asked for help, since the program might take that for an order (--follow asks). These take free "args"',
  unreadable: 'Gave no help of their own, so these take free "args"',
  limit: 'Past a limit, so these take free "args" (add one by itself to go deeper)',
  omitted: 'Left out, as there were too many',
  leading: 'Options that go before a subcommand are left out (put any that you need in "command")',
  forms: 'The usage has several forms; the positionals follow the first',
  text: 'Taken as plain text. If one names a file, add "format": "path" to keep it in the workspace',
  path: 'Guessed to be paths, which must lie in the workspace',
  destructive: 'Marked destructive for their names',
  number: 'Guessed to be numbers',
  choices: 'Choices guessed from a sentence',
  repeatable: 'Guessed to be repeatable',
};

export type Doubt = keyof typeof HEADINGS;

/** What a draft is unsure of. */
export class Doubts {
  readonly #subjects = new Map<string, Set<string>>();

  add(doubt: Doubt, subject: string): void {
    this.#subjects.set(doubt, (this.#subjects.get(doubt) ?? new Set<string>()).add(clip(subject, 80)));
  }

  lines(): string[] {
    return Object.entries(HEADINGS).flatMap(([doubt, heading]) => {
      const subjects = [...(this.#subjects.get(doubt) ?? [])];
      const more = subjects.length > EXAMPLES ? ` and ${subjects.length - EXAMPLES} more` : '';
      return subjects.length === 0 ? [] : `- ${heading}: ${subjects.slice(0, EXAMPLES).join(', ')}${more}`;
    });
  }
}
