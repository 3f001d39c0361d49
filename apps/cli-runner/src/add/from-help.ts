import { commandLine } from '@troika-mcp/core/process';
import { clip, TroikaError } from '@troika-mcp/core/validation';
import { Doubts } from './doubts.ts';
import { draftDefinition } from './draft/definition.ts';
import { explore } from './explore.ts';
import { linesOf } from './help/lines.ts';
import { readHelp } from './help/page.ts';
import type { Answer, HelpRunner } from './help-runner.ts';
import type { Proposal } from './save.ts';

export interface DraftSettings {
  helpFlag: string;
  depth: number;
  follow?: true;
}

function noHelp(argv: string[], { text, failure }: Answer, isConfined: boolean): TroikaError {
  const printed = linesOf(text).flatMap((line) => line.text || []);
  const shown = printed.length > 0 ? ` It printed: "${clip(printed.join(' '), 300)}"` : '';
  const ways = ['If another flag prints its help, name it, as in --help-flag=-h.'];
  if (isConfined && failure) ways.push('If it must write files or use the network to start, pass --unconfined.');
  const cause = `${commandLine(argv)} gave no help that can be read${failure ? ` (${failure})` : ''}.${shown}`;
  return new TroikaError('NO_HELP', cause, { next: ways.join(' ') });
}

export async function draftFromHelp(
  name: string,
  command: string[],
  { helpFlag, depth, follow }: DraftSettings,
  { ask, isConfined, sandboxFailure }: Omit<HelpRunner, 'close'>,
): Promise<Proposal> {
  const argv = [...command, ...helpFlag.split(' ')];
  const answer = await ask(argv);
  const page = readHelp(answer.text, command);
  if (!page) throw noHelp(argv, answer, isConfined);

  const doubts = new Doubts();
  const tree = await explore(page, answer.text, { command, ask, depth, forcedFlag: follow && helpFlag, doubts });
  const definition = draftDefinition(name, command.join(' '), tree, doubts);
  const notes = [
    'This is a draft. Check it, and delete what the agent should not use:',
    ...doubts.lines(),
    '- Only values with "format": "path" are kept in the workspace. Look for file options that lack it.',
    '- Nothing is marked "read_only", since help cannot show that.',
    ...(sandboxFailure ? [`Help ran outside the sandbox. ${sandboxFailure}`] : []),
  ];
  return { definition, notes };
}
