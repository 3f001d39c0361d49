import type { Flag } from './flags.ts';
import { columnsOf, inside, type Line, LONGEST_LINE, wordsOf } from './lines.ts';

/** A positional argument. */
export interface Operand {
  /** As the usage writes it, without square brackets or dots. */
  placeholder: string;
  isRequired: boolean;
  isRepeated: boolean;
  isAfterDashes: boolean;
}

/** One way to call the command. */
export interface Form {
  operands: Operand[];
  requiredFlags: Flag[];
}

const MOST_FORMS = 12;
const DEEPEST_GROUP = 6;
const USAGE = /^(?:usage(?::|$)|synopsis$)/i;
const MORE_USAGE = /^(?:[[<{(|.-]|[\w-]+(?: \[| \.\.\.|$))/;
/** A flag with its description, which a long flag may leave only one space for. */
const OPTION_ROW = /^-.*(?: {2}| [A-Z][a-z]+ [a-z])/;
const ALL_OPTIONS = /^<?(?:[\w-]+[ _-])?(?:options?|flags?|opts|switches)>?$/i;

export const bareName = (placeholder: string): string => (placeholder.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-');

/** The rows that the usage takes up, and the text of each form in it. */
export function usageIn(lines: Line[]): { rows: Line[]; forms: string[] } {
  const start = lines.findIndex((line) => USAGE.test(line.text));
  const rows: Line[] = [];
  const forms: string[] = [];
  for (const line of start === -1 ? [] : lines.slice(start)) {
    const text = line.text.replace(USAGE, '').replace(/^or:/, '').trim();
    const [first] = forms;
    const isNewForm = first === undefined || text.split(' ', 1)[0] === first.split(' ', 1)[0];
    const goesOn = line.indent > 0 && MORE_USAGE.test(text) && !OPTION_ROW.test(text);
    if (!isNewForm && !goesOn) break;
    rows.push(line);
    if (!isNewForm) forms.push(`${forms.pop()} ${text}`.slice(0, 4 * LONGEST_LINE));
    else if (text !== '') forms.push(columnsOf(text)[0]);
  }
  return { rows, forms: forms.slice(0, MOST_FORMS) };
}

/** What follows the command's own words, however the usage spells the program. */
function afterCommand(form: string, command: readonly string[]): string[] {
  const words = wordsOf(form);
  const isOwn = (word: string): boolean => command.includes(word.split('|', 1)[0] as string);
  return words.slice(Math.max(0, words.slice(0, command.length + 2).findLastIndex(isOwn)) + 1);
}

/** `PATH | URL` becomes `(PATH | URL)`. */
function withAlternativesGrouped(words: string[]): string[] {
  const groups: string[][] = [];
  for (const [at, word] of words.entries()) {
    if (at > 0 && (word === '|' || words[at - 1] === '|')) groups.at(-1)?.push(word);
    else groups.push([word]);
  }
  return groups.map((group) => (group.length > 1 ? `(${group.join(' ')})` : group.join()));
}

class FormReader implements Form {
  readonly operands: Operand[] = [];
  readonly requiredFlags: Flag[] = [];
  readonly #flags: ReadonlyMap<string, Flag>;
  #isAfterDashes = false;

  constructor(flags: ReadonlyMap<string, Flag>) {
    this.#flags = flags;
  }

  read(words: string[], isRequired: boolean, depth = 0): void {
    let previous: Operand[] = [];
    for (let at = 0; at < words.length; at++) {
      const word = (words[at] as string).replace(/(?:\.\.\.|…)$/, '');
      const isRepeated = word !== words[at] || word === '[...]';
      if (word === '--') this.#isAfterDashes = true;
      else if (word.startsWith('-')) {
        at += this.#skipFlag(word, words.slice(at + 1), isRequired);
        previous = [];
      } else if (/\w/.test(word)) previous = this.#readOperand(word, isRequired, depth);
      if (isRepeated) for (const operand of previous.slice(-1)) operand.isRepeated = true;
    }
  }

  /** Returns how many of the next words are the flag's values. */
  #skipFlag(word: string, next: string[], isRequired: boolean): number {
    const flag = this.#flags.get(word.split('=', 1)[0] as string);
    if (flag && isRequired) this.requiredFlags.push(flag);
    if (!flag || flag.takes === 'nothing' || word.includes('=')) return 0;
    return flag.takes === 'several' && next[1]?.includes(flag.placeholder) ? 2 : 1;
  }

  #readOperand(word: string, isRequired: boolean, depth: number): Operand[] {
    const optional = inside(word, '[]');
    const group = optional ?? inside(word, '()') ?? (word.includes(' ') ? inside(word, '{}') : undefined);
    if (ALL_OPTIONS.test((group ?? word).replace(/ ?\.\.\.$/, '')) || depth > DEEPEST_GROUP) return [];
    if (group === undefined) return [this.#add(word, isRequired)];
    if (/^[[( ]*(?:\+|-(?!-(?: |\])))/.test(group)) return [];
    const words = wordsOf(group);
    const choices = words.filter((each, at) => (at === 0 || words[at - 1] === '|') && !/^\[*-/.test(each));
    if (words.includes('|') && choices.length > 0) {
      const operand = this.#add(choices.join('|').replaceAll('...', ''), false);
      operand.isRepeated ||= group.includes('...');
      return [operand];
    }
    const before = this.operands.length;
    this.read(words, isRequired && optional === undefined, depth + 1);
    return this.operands.slice(before);
  }

  #add(word: string, isRequired: boolean): Operand {
    const placeholder = word.replace(/\.\.\.(?=>$)/, '').replace(/\|-$/, '');
    const last = this.operands.at(-1);
    // `FILE [FILE ...]` is one operand.
    const isSame = last !== undefined && bareName(last.placeholder) === bareName(placeholder);
    const operand = isSame ? last : { placeholder, isRequired, isRepeated: false, isAfterDashes: this.#isAfterDashes };
    operand.isRepeated ||= isSame || word.endsWith('...>');
    if (!isSame) this.operands.push(operand);
    return operand;
  }
}

export function formsOf(texts: string[], command: readonly string[], flags: Flag[]): Form[] {
  const bySpelling = new Map(flags.flatMap((flag) => flag.spellings.map((spelling) => [spelling, flag])));
  return texts.map((text) => {
    const reader = new FormReader(bySpelling);
    reader.read(withAlternativesGrouped(afterCommand(text, command)), true);
    return reader;
  });
}
