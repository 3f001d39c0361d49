import { findNodeAtLocation, type JSONVisitor, type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import type * as z from 'zod';
import { type Finding, findingsOf } from './schema-findings.ts';

export const JSON_FILE_LIMIT = 2 * 1024 * 1024;
const NESTING_LIMIT = 64;
export const PROBLEMS_PER_FILE = 20;
/** zod holds a kilobyte for each fault that it finds, so past this many values it stops at the first. */
const FULLY_CHECKED_VALUES = 10_000;

/** Something wrong at a place in a file that a user wrote. */
export interface Problem {
  file: string;
  line: number;
  column: number;
  cause: string;
  suggestion: string;
}

export function formatProblem({ file, line, column, cause, suggestion }: Problem): string {
  return `${file}:${line}:${column}: ${cause} ${suggestion}`;
}

const SYNTAX_ADVICE: Record<string, string> = {
  InvalidSymbol: 'Put names and text in straight double quotes, and write true, false and null in lower case.',
  CommaExpected: 'Add a comma before this.',
  ColonExpected: 'Add a colon after the name.',
  CloseBraceExpected: 'Close the object with }.',
  CloseBracketExpected: 'Close the list with ].',
  UnexpectedEndOfString: 'Close the text with a double quote, and write a line break as \\n.',
  InvalidEscapeCharacter: 'Write a backslash as \\\\.',
  InvalidCharacter: 'Write a tab as \\t.',
  EndOfFileExpected: 'A file holds one object; remove what follows it.',
};

/** A JSON file as people save it: a BOM, CRLF, comments and trailing commas are all fine. */
export class JsonFile {
  readonly file: string;
  readonly problems: Problem[] = [];
  /** Undefined if the text could not be parsed. */
  readonly value: unknown;
  readonly #text: string;
  #tree: Node | undefined;
  #lineStarts: number[] | undefined;
  #values = 0;

  /** With `nullIsAbsent`, a key whose value is null counts as not given. Objects and lists count as values too. */
  constructor(file: string, bytes: Uint8Array, { nullIsAbsent = false, mostValues = Infinity } = {}) {
    this.file = file;
    this.#text = bytes.length > JSON_FILE_LIMIT ? '' : new TextDecoder().decode(bytes);
    if (bytes.length > JSON_FILE_LIMIT) this.#add(0, `The file is larger than ${JSON_FILE_LIMIT} bytes.`, 'Split it.');
    else if (/[\0\ufffd]/.test(this.#text)) {
      this.#add(this.#text.search(/[\0\ufffd]/), 'The file is not UTF-8 text.', 'Save it as UTF-8.');
    } else this.value = this.#parse(nullIsAbsent, mostValues);
  }

  /** The value as `schema` reads it, or undefined with the reasons added to `problems`. */
  check<Schema extends z.ZodType>(schema: Schema): z.output<Schema> | undefined {
    if (this.problems.length > 0) return undefined;
    const options = { reportInput: true, abortEarly: this.#values > FULLY_CHECKED_VALUES };
    const parsed = schema.safeParse(this.value, options);
    if (!parsed.success) for (const finding of findingsOf(schema, parsed.error)) this.report(finding);
    return parsed.data;
  }

  /** Adds a problem at the finding's place, or at the nearest place around it that exists. */
  report({ path, cause, suggestion }: Finding): void {
    if (this.problems.length >= PROBLEMS_PER_FILE) return;
    if (this.value !== undefined) this.#tree ??= parseTree(this.#text);
    let node: Node | undefined;
    for (let depth = path.length; this.#tree && !node && depth >= 0; depth--) {
      node = findNodeAtLocation(this.#tree, path.slice(0, depth));
    }
    this.#add((node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0, cause, suggestion);
  }

  /** One pass that also refuses a key given twice, of which one would be lost, and nesting past the stack. */
  #parse(nullIsAbsent: boolean, mostValues: number): unknown {
    const outermost: unknown[] = [];
    const open: (unknown[] | Record<string, unknown>)[] = [outermost];
    let key = '';
    const stop = (offset: number, cause: string, suggestion: string): never => {
      this.#add(offset, cause, suggestion);
      throw new SyntaxError(cause);
    };
    const put = (value: unknown, offset: number): void => {
      if (++this.#values > mostValues) stop(offset, `The file has more than ${mostValues} values.`, 'Split it.');
      const parent = open.at(-1) ?? outermost;
      if (Array.isArray(parent)) parent.push(value);
      else parent[key] = value === null && nullIsAbsent ? undefined : value;
    };
    const enter = (container: unknown[] | Record<string, unknown>, offset: number): void => {
      put(container, offset);
      if (open.push(container) > NESTING_LIMIT)
        stop(offset, `The file is nested ${NESTING_LIMIT} levels deep.`, 'Flatten it.');
    };
    const visitor: JSONVisitor = {
      onObjectBegin: (offset) => enter({}, offset),
      onArrayBegin: (offset) => enter([], offset),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onLiteralValue: put,
      onObjectProperty: (name, offset) => {
        if (name === '__proto__') stop(offset, 'No key may be named "__proto__".', 'Rename it.');
        if (Object.hasOwn(open.at(-1) ?? {}, name)) stop(offset, `"${name}" is given twice.`, 'Remove one of them.');
        key = name;
      },
      onError: (error, offset) => {
        const code = printParseErrorCode(error);
        const cause = `Not valid JSON: ${code.replace(/\B[A-Z]/g, ' $&').toLowerCase()}.`;
        stop(offset, cause, SYNTAX_ADVICE[code] ?? 'Check the brackets, commas and quotes here.');
      },
    };
    try {
      visit(this.#text, visitor, { allowTrailingComma: true });
      return outermost[0];
    } catch {
      return undefined;
    }
  }

  #add(offset: number, cause: string, suggestion: string): void {
    this.#lineStarts ??= Array.from(this.#text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length);
    const above = this.#lineStarts.findLastIndex((start) => start <= offset);
    const column = offset - (this.#lineStarts[above] ?? 0) + 1;
    this.problems.push({ file: this.file, line: above + 2, column, cause, suggestion });
  }
}
