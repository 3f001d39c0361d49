import { clip } from '../../validation/index.ts';
import { countLines, splitLines } from './clean-lines.ts';

/** An error line with the lines around it. */
export interface Excerpt {
  firstLine: number;
  lines: string[];
  /** Which of `lines` is the error. */
  errorIndex: number;
}

const LINES_BEFORE = 2;
/** Reaches the actual value in the assertion reports of TAP and Jest. */
const LINES_AFTER = 6;
const EXCERPTS_PER_RANK = 24;
const EXCERPT_WIDTH = 300;

/** Runs over all output, so it is short; the patterns below see only the lines that it finds. */
const CANDIDATE = /error|fail|fatal|panic|exception|traceback|segmentation|err!|not ok|denied|エラー|失敗|[✗✖✘×●]/gi;
/** How compilers, test runners and interpreters announce a failure. */
const ANNOUNCED =
  /\b(?:ERROR|FAIL|FAILED|FAILURE|FATAL|PANIC|Traceback|Segmentation)\b|ERR!|(?:Error|Exception)(?::| in |$)|\b(?:[Ee]rror|[Ff]atal|panic)(?::|\[| [A-Z]+\d)|panicked at|^\s*(?:error|not ok|[✗✖✘×●]) /;
const MENTIONED = /(?<![\w/.-])(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|exception|denied)(?![\w/-])|エラー|失敗/i;
const NONE_COUNTED = /\b(?:0|no|without) (?:errors?|fail)|(?:errors?|failed|failures)[:=] ?0\b/i;
/** A test that passed, whatever its name says: "✓ throws TypeError: …" must not take a failure's place. */
const PASSED = /^\s*(?:[✓✔√]|ok |PASS\b|--- PASS)|\.\.\. ok$| PASSED +\[ *\d+%\]$/;

function lineAround(block: string, start: number, end: number, match: number): string {
  const from = match - start > EXCERPT_WIDTH * 0.7 ? match - EXCERPT_WIDTH / 3 : start;
  return (from > start ? '…' : '') + clip(block.slice(from, end), EXCERPT_WIDTH).replace(/^[\udc00-\udfff]/, '');
}

function linesBefore(block: string, end: number): string[] {
  let start = end;
  for (let count = 0; count < LINES_BEFORE && start > 0; count++) {
    start = start < 2 ? 0 : block.lastIndexOf('\n', start - 2) + 1;
  }
  return splitLines(block.slice(start, end));
}

/** Adds lines from `start` on, and returns whether the excerpt is complete. */
function extend(excerpt: Excerpt, block: string, start: number): boolean {
  for (let at = start; excerpt.lines.length <= excerpt.errorIndex + LINES_AFTER; ) {
    const end = block.indexOf('\n', at);
    if (end === -1) return false;
    excerpt.lines.push(clip(block.slice(at, end), EXCERPT_WIDTH));
    at = end + 1;
  }
  return true;
}

/** Collects the first distinct error lines of a stream, in bounded memory. */
export class ErrorLines {
  readonly #announced = new Map<string, Excerpt>();
  readonly #mentioned = new Map<string, Excerpt>();
  #incomplete: Excerpt[] = [];
  #previousLines: string[] = [];

  /** The most telling first. */
  get excerpts(): Excerpt[] {
    return [...this.#announced.values(), ...this.#mentioned.values()];
  }

  /** `block` holds whole lines, of which the first has the number `firstLine`. */
  scan(block: string, firstLine: number): void {
    this.#incomplete = this.#incomplete.filter((excerpt) => !extend(excerpt, block, 0));
    let lineNumber = firstLine;
    let countedTo = 0;
    CANDIDATE.lastIndex = 0;
    while (this.#announced.size < EXCERPTS_PER_RANK && CANDIDATE.test(block)) {
      const match = CANDIDATE.lastIndex - 1;
      const start = block.lastIndexOf('\n', match) + 1;
      const end = block.indexOf('\n', match);
      CANDIDATE.lastIndex = end;
      const line = block.slice(start, end);
      const announcement = line.search(ANNOUNCED);
      const rank = announcement === -1 ? this.#mentioned : this.#announced;
      if (rank.size >= EXCERPTS_PER_RANK || (announcement === -1 && !MENTIONED.test(line))) continue;
      const shown = lineAround(block, start, end, announcement === -1 ? match : start + announcement);
      // Lines that differ only in their numbers are one error, repeated.
      const kind = shown.replace(/\d+/g, '0');
      if (rank.has(kind) || PASSED.test(line) || (announcement === -1 && NONE_COUNTED.test(line))) continue;

      lineNumber += countLines(block, countedTo, start);
      countedTo = start;
      const before = this.#linesBefore(block, start).map((text) => clip(text, EXCERPT_WIDTH));
      const excerpt = { firstLine: lineNumber - before.length, lines: [...before, shown], errorIndex: before.length };
      rank.set(kind, excerpt);
      if (!extend(excerpt, block, end + 1)) this.#incomplete.push(excerpt);
    }
    this.#previousLines = this.#linesBefore(block, block.length);
  }

  #linesBefore(block: string, end: number): string[] {
    return [...this.#previousLines, ...linesBefore(block, end)].slice(-LINES_BEFORE);
  }
}
