import { columnsOf, joinLines, type Line, linesUnder, wordsOf } from './lines.ts';
import type { Library } from './style.ts';

export interface ListedCommand {
  word: string;
  description: string;
}

const COMMAND_WORD = /^[a-z][\w:.-]{0,39}$/i;
const COMMAND_SECTION = /commands\b|^(?:sub)?command$/;
/** An alias is the user's own, and may run anything. */
const OTHER_SECTION = /alias|example|topic|flag/;
const ARGUMENT = /^(?:[<[{(]|\.\.\.|[A-Z_-]+\b)/;

function commandIn(term: string, description: string, program: string): ListedCommand[] {
  const words = wordsOf(term.replaceAll(', ', '|'));
  const [names = '', ...rest] = words[0] === program && words.length > 1 ? words.slice(1) : words;
  const word = (names.split('|', 1)[0] as string).replace(/[:*]$/, '');
  const isCommand = COMMAND_WORD.test(word) && !word.endsWith('.') && rest.every((each) => ARGUMENT.test(each));
  return isCommand ? [{ word, description }] : [];
}

/** The rows of the sections that list commands. */
function underHeadings(lines: Line[], program: string, library: Library | undefined): ListedCommand[] {
  const commands: ListedCommand[] = [];
  // Cobra's own template puts groups of commands, under any title, between the usage and the flags.
  const isStock = library === 'cobra' && lines.some(({ text }) => text.includes('[command] --help"'));
  const usageRow = isStock ? lines.findIndex(({ section }) => section === 'usage') : -1;
  const listsCommands = (section: string, row: number): boolean =>
    usageRow !== -1 && row >= usageRow ? section !== 'usage' : COMMAND_SECTION.test(section) && !/option/.test(section);
  for (let row = 0; row < lines.length; row++) {
    const { text, indent, section } = lines[row] as Line;
    if (indent === 0 || !listsCommands(section, row) || OTHER_SECTION.test(section)) continue;
    // Cobra leaves a single space after the longest name.
    const [term, beside] = columnsOf(library === 'cobra' ? text.replace(' ', '  ') : text.replace(/^(\S+): /, '$1  '));
    const under = linesUnder(lines, row);
    const isWordList = beside === '' && !under.some(Boolean) && /^[\w-]+(?:, [\w-]+){2,},?$/.test(term);
    const terms = isWordList ? term.split(/, ?/) : [term];
    commands.push(...terms.flatMap((each) => commandIn(each, joinLines([beside, ...under]), program)));
    row += under.length;
  }
  return commands;
}

/** Argparse ends the usage with `{a,b} ...`, and lists the commands under that placeholder. Without dots they are choices. */
function underPlaceholder(lines: Line[], usage: string): ListedCommand[] {
  const [placeholder = '', dots] = wordsOf(usage).slice(-2);
  const start = lines.findIndex((line) => line.indent === 2 && columnsOf(line.text)[0] === placeholder);
  if (dots !== '...' || start === -1) return [];
  const rows = lines.slice(start + 1, start + 1 + linesUnder(lines, start).length);
  const described = rows.flatMap(({ indent, text }, row) => {
    if (indent !== 4) return [];
    const [term, beside] = columnsOf(text);
    return commandIn(term, joinLines([beside, ...linesUnder(rows, row)]), '');
  });
  if (!placeholder.startsWith('{')) return described;
  const aliases = new Set(rows.flatMap(({ text }) => /^\S+ \((.*?)\)/.exec(text)?.[1]?.split(', ') ?? []));
  const words = placeholder.slice(1, -1).split(',');
  return [...described, ...words.flatMap((word) => (aliases.has(word) ? [] : commandIn(word, '', '')))];
}

/** The words that the help lists as subcommands. */
export function subcommandsIn(
  lines: Line[],
  usage: string,
  program: string,
  library: Library | undefined,
): ListedCommand[] {
  const placed = underPlaceholder(lines, usage);
  const all = placed.length > 0 ? placed : underHeadings(lines, program, library);
  const unique = new Map<string, ListedCommand>();
  for (const command of all) if (!unique.has(command.word)) unique.set(command.word, command);
  return [...unique.values()];
}
