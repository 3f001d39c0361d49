import { stripVTControlCharacters } from 'node:util';

/** The patterns that read a line may take quadratic time, so its length is bounded. */
export const LONGEST_LINE = 1500;
const TAB_STOP = 8;

/** A line of help. A blank one has empty text. */
export interface Line {
  indent: number;
  text: string;
  /** The heading above it, in lower case. */
  section: string;
}

function withoutTabs(line: string): string {
  const pad = (done: string): string => done + ' '.repeat(TAB_STOP - (done.length % TAB_STOP));
  // A tab always parts two columns, even where it is one space wide.
  return line.split('\t').reduce((done, cell) => pad(done && `${done} `) + cell);
}

function plain(line: string): string {
  // Manual pages make a letter bold by striking it twice.
  const unstyled = stripVTControlCharacters(line.slice(0, LONGEST_LINE)).replace(/.[\b]/g, '');
  return withoutTabs(unstyled)
    .slice(0, LONGEST_LINE)
    .replace(/[\p{Cc}\p{Cf}]/gu, '')
    .replace(/\s/g, ' ');
}

function isHeading(indent: number, text: string): boolean {
  return indent <= 1 && !text.startsWith('-') && (text.endsWith(':') || /^[A-Z][A-Z ]+$/.test(text));
}

export function linesOf(help: string): Line[] {
  let section = '';
  return help.split('\n').map((raw) => {
    const line = plain(raw);
    const text = line.trim();
    const indent = text === '' ? 0 : line.indexOf(text);
    if (isHeading(indent, text)) section = text.toLowerCase().replace(/:$/, '');
    return { indent, text, section };
  });
}

/** A row of a two-column list: its term and the text beside it. */
export function columnsOf(text: string): [term: string, beside: string] {
  const gap = text.indexOf('  ');
  return gap === -1 ? [text, ''] : [text.slice(0, gap), text.slice(gap).trim()];
}

/** The deeper lines that follow a row, up to one that `ends` it. Blank lines are kept, to part paragraphs. */
export function linesUnder(lines: Line[], row: number, ends: (line: Line) => boolean = () => false): string[] {
  const indent = lines[row]?.indent ?? 0;
  const under: string[] = [];
  for (let line = lines[row + 1]; line; line = lines[row + 1 + under.length]) {
    if (line.text !== '' && (line.indent <= indent || ends(line))) break;
    under.push(line.text);
  }
  return under;
}

export const joinLines = (texts: string[]): string => texts.join('\n').trim().slice(0, LONGEST_LINE);

/** Splits at spaces, but keeps whatever stands in brackets together. */
export function wordsOf(text: string): string[] {
  const words: string[] = [];
  let depth = 0;
  let word = '';
  for (const character of `${text} `) {
    if ('[<({'.includes(character)) depth++;
    else if (']>)}'.includes(character) && depth > 0) depth--;
    if (character !== ' ' || depth > 0) word += character;
    else if (word !== '') {
      words.push(word);
      word = '';
    }
  }
  return word === '' ? words : [...words, word.trim()];
}

/** What is inside, if one pair of these brackets holds the whole word. */
export function inside(word: string, [open, close]: '[]' | '()' | '{}' | '<>'): string | undefined {
  let depth = 0;
  for (let at = 0; at < word.length; at++) {
    if (word[at] === open) depth++;
    else if (word[at] === close) depth--;
    if (depth <= 0) return at > 0 && at === word.length - 1 ? word.slice(1, -1) : undefined;
  }
  return undefined;
}
