import { columnsOf, inside, joinLines, type Line, linesUnder, wordsOf } from './lines.ts';

/** One row of a list of options. */
export interface Flag {
  spellings: string[];
  /** What stands for its value, such as `FILE` or `<N>`. Empty for a switch. */
  placeholder: string;
  /** `several` values follow one flag, as in `--size W H` and `--tags TAG...`. */
  takes: 'nothing' | 'one' | 'one-or-none' | 'several';
  /** Written as `--name=VALUE`. */
  isJoined: boolean;
  description: string;
}

const SPELLING = /^--?(?:\[no-?\])?[A-Za-z\d?#@](?:[\w-]|\.(?=\w))*/;
const PLACEHOLDER = /^(?:[<[{('"]|\.\.\.|[A-Z][A-Z\d_-]*(?![a-z]))/;
const EXAMPLES = /^examples?\b/;
const OPERANDS = /^(?:positional )?arguments$/;
/** How far a long flag without a short one is set in, to stand under the other long flags. */
const SHORT_FLAG_WIDTH = '-x,  '.length;

const startsWithFlag = (text: string): boolean => SPELLING.test(text);

/** Splits `-o, --output FILE  Write here`, whichever way its flags are parted. */
function splitRow(text: string): [words: string[], description: string] {
  let [term, beside] = columnsOf(text);
  while (startsWithFlag(beside) && (term.endsWith(',') || /^-\w(?: [A-Z<]\S*)?$/.test(term))) {
    const [next, rest] = columnsOf(beside);
    [term, beside] = [`${term} ${next}`, rest];
  }
  return [wordsOf(term.replace(/(?<=\w)[,|/](?=--?[A-Za-z])/g, ', ')), beside];
}

function valueIn(words: string[]): Pick<Flag, 'placeholder' | 'takes' | 'isJoined'> {
  const [first = ''] = words;
  const optional = inside(first.replace(/\.\.\.$/, ''), '[]');
  // Cobra writes an optional value as `string[="default"]`.
  const typed = /^(\w+)\[=/.exec(first)?.[1];
  const placeholder = (typed ?? optional ?? first).replace(/^=/, '');
  // Clap writes a switch that may be repeated as `-v...`.
  if (/^\.*$/.test(placeholder)) return { placeholder: '', takes: 'nothing', isJoined: false };
  const isJoined = /^\[?=/.test(first);
  const isList = !isJoined && (words.length > 1 || /^[^,=]*\.\.\.[>\]]?$/.test(first));
  if (isList) return { placeholder: placeholder.replace(/ ?\.\.\./, ''), takes: 'several', isJoined };
  return { placeholder, takes: (typed ?? optional) === undefined ? 'one' : 'one-or-none', isJoined };
}

function flagIn(text: string, under: string[]): Flag {
  const [words, beside] = splitRow(text);
  const spellings: string[] = [];
  let value: string[] = [];
  let own: string[] = [];
  let read = 0;
  for (const [index, each] of words.entries()) {
    const word = each.replace(/,$/, '');
    const spelling = SPELLING.exec(word)?.[0];
    const endsTerm = index === words.length - 1 || word !== each;
    if (spelling) {
      spellings.push(...new Set([spelling.replace(/\[no-?\]/, ''), spelling.replace(/[[\]]/g, '')]));
      own = [word.slice(spelling.length)].filter(Boolean);
    } else if (PLACEHOLDER.test(word) || (own.length === 0 && endsTerm && word !== '|')) own.push(word);
    else if (word !== '|') break;
    if (own.length > 0) value = own;
    read++;
  }
  const description = joinLines([[...words.slice(read), beside].join(' ').trim(), ...under]);
  return { spellings, ...valueIn(value), description };
}

/** Every option that the help lists, in any of the usual layouts. */
export function flagsIn(lines: Line[]): Flag[] {
  const flags: Flag[] = [];
  let carried = '';
  for (let row = 0; row < lines.length; row++) {
    const { text, indent, section } = lines[row] as Line;
    const describesOperand = OPERANDS.test(section) && indent >= 2 + SHORT_FLAG_WIDTH;
    if (!startsWithFlag(text) || EXAMPLES.test(section) || describesOperand) continue;
    // A row too long for its line goes on with more spellings.
    if (carried === '' && /^\S+( \S+)?,$/.test(text) && startsWithFlag(lines[row + 1]?.text ?? '')) {
      carried = `${text} `;
      continue;
    }
    const rowIndent = indent + (text.startsWith('--') ? 2 : SHORT_FLAG_WIDTH);
    const under = linesUnder(lines, row, (line) => line.indent <= rowIndent && startsWithFlag(line.text));
    // At the margin, a sentence may happen to start with a flag.
    const isProse = indent === 0 && !text.includes('  ') && !under.some(Boolean);
    if (!isProse) flags.push(flagIn(carried + text, under));
    carried = '';
    row += under.length;
  }
  return flags;
}
