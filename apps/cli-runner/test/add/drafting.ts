import { invocationOf, linkToolset, parametersOf, readDefinition } from '@troika-mcp/core/mtdf';
import { draftFromHelp } from '../../src/add/from-help.ts';
import { layOut } from '../../src/add/layout.ts';

/** Drafts from texts in place of a program, and reads the result as the server would. */
export async function draft(command: string, help: string | ((words: string) => string), settings = {}) {
  const asked: string[] = [];
  const words = command.split(' ');
  const ask = async (argv) => {
    const rest = argv.slice(words.length).join(' ');
    asked.push(rest);
    return { text: typeof help === 'string' ? help : help(rest) };
  };
  const { definition, notes } = await draftFromHelp(
    words[0],
    words,
    { helpFlag: '--help', depth: 3, ...settings },
    { ask, isConfined: false, sandboxFailure: undefined },
  );
  const text = layOut(definition);
  const file = readDefinition('draft.json', Buffer.from(text));
  linkToolset([file]);
  const { leaves, problems } = file;
  return {
    asked,
    text,
    leaves,
    problems,
    notes: notes.join('\n'),
    parameters: (leaf = leaves[0]) =>
      Object.fromEntries(
        parametersOf(leaf).map(({ name, description, ...rest }) => [name, JSON.parse(JSON.stringify(rest))]),
      ),
    line: (args, leaf = leaves[0]) => invocationOf(leaf, args, process.cwd(), () => '').argv.join(' '),
  };
}
