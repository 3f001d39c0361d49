import { basename } from 'node:path';
import { withValuesShownElsewhere } from './flag-values.ts';
import { type Flag, flagsIn } from './flags.ts';
import { columnsOf, joinLines, type Line, linesOf, linesUnder } from './lines.ts';
import { type HelpRequest, type Library, libraryOf, safeRequest } from './style.ts';
import { type ListedCommand, subcommandsIn } from './subcommands.ts';
import { bareName, type Form, formsOf, usageIn } from './usage.ts';

/** What one help text says. */
export interface HelpPage {
  description: string;
  library: Library | undefined;
  /** The safe way to a subcommand's help, if one is known. */
  request: HelpRequest | undefined;
  forms: Form[];
  flags: Flag[];
  /** Descriptions of the operands, by their bare names. */
  operandDescriptions: Map<string, string>;
  subcommands: ListedCommand[];
}

/** From a program that knows no `--help`, and prints its usage for that reason. */
const COMPLAINT = /\b(?:unknown|invalid|illegal|unrecognized) (?:option|flag)/i;

/** The first paragraph of prose, unless a list comes before it. */
function descriptionIn(lines: Line[]): string {
  const isProse = ({ text, section }: Line): boolean =>
    /^(?:usage|description|name|)$/.test(section) && /^\p{L}.* .*[^:]$/u.test(text) && !text.includes('  ');
  const start = lines.findIndex((line) => isProse(line) && !COMPLAINT.test(line.text));
  const end = lines.findIndex((line, row) => row > start && !isProse(line));
  return start === -1 ? '' : joinLines(lines.slice(start, end === -1 ? undefined : end).map(({ text }) => text));
}

function operandDescriptionsIn(lines: Line[]): Map<string, string> {
  const descriptions = new Map<string, string>();
  for (let row = 0; row < lines.length; row++) {
    const { text, indent, section } = lines[row] as Line;
    if (indent === 0 || !/^(?:positional(?:s| arguments)|arguments|args)$/.test(section)) continue;
    const [term, beside] = columnsOf(text);
    const under = linesUnder(lines, row);
    descriptions.set(bareName(term), joinLines([beside, ...under]));
    row += under.length;
  }
  return descriptions;
}

/** In argparse, dots at the end stand for all further words, and do not repeat the last operand. */
const withRemainderNamed = (form: string): string => form.replace(/ \.\.\.$/, ' [args...]');

/** Reads the help of `command`. Returns nothing for a text that is no help. */
export function readHelp(text: string, command: readonly string[]): HelpPage | undefined {
  const lines = linesOf(text);
  const usage = usageIn(lines);
  const usageRows = new Set(usage.rows);
  const body = lines.map((line) => (usageRows.has(line) ? { ...line, indent: 0, text: '' } : line));
  const library = libraryOf(body);
  const flags = withValuesShownElsewhere(flagsIn(body), lines);
  const subcommands = subcommandsIn(body, usage.forms[0] ?? '', basename(command[0] ?? ''), library);
  if (usage.rows.length + flags.length + subcommands.length === 0) return undefined;
  return {
    description: descriptionIn(body),
    library,
    request: safeRequest(lines, library),
    forms: formsOf(library === 'argparse' ? usage.forms.map(withRemainderNamed) : usage.forms, command, flags),
    flags,
    operandDescriptions: operandDescriptionsIn(body),
    subcommands,
  };
}
