import { StringDecoder } from 'node:string_decoder';

/** A longer line counts as several, so that any line fits in a reply. */
const LINE_WIDTH = 7200;
export const BINARY_MARK = '[binary data]';

const UNFINISHED_LINE_LIMIT = 64 * 1024;
const BINARY_SHARE = 0.3;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: control characters are the subject here
const TO_FIRST_COLUMN = /\x1b\[[01]?G/g;
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-OQ-Z\\^-~])/g;
const NOT_TEXT = /[\x00-\x08\x0e-\x1f\ufffd]/g;
const CONTROL = /[\x00-\x08\x0e-\x1f]/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: as above

function withoutEscapes(text: string): string {
  return text.includes('\x1b') ? text.replace(TO_FIRST_COLUMN, '\r').replace(ESCAPE_SEQUENCE, '') : text;
}

/** What a terminal would be left showing of a line that carriage returns redraw. */
function lastFrame(line: string): string {
  let end = line.length;
  while (line[end - 1] === '\r') end--;
  return end === 0 ? '' : line.slice(line.lastIndexOf('\r', end - 1) + 1, end);
}

const isSuspect = (text: string): boolean => text.includes('\0') || text.includes('\ufffd');

function markBinary(line: string): string {
  // Words without control characters are text in another encoding, and the readable part may matter.
  if (!isSuspect(line) || (/[A-Za-z]{3}/.test(line) && !CONTROL.test(line))) return line;
  const oddCharacters = line.length - line.replace(NOT_TEXT, '').length;
  return oddCharacters > line.length * BINARY_SHARE ? BINARY_MARK : line.replaceAll('\0', '␀');
}

const mapLines = (text: string, change: (line: string) => string): string => text.split('\n').map(change).join('\n');

function wrap(text: string): string {
  let wrapped = '';
  let copiedTo = 0;
  for (let lineStart = 0; text.length - lineStart > LINE_WIDTH; ) {
    const newline = text.slice(lineStart, lineStart + LINE_WIDTH + 1).lastIndexOf('\n');
    if (newline !== -1) {
      lineStart += newline + 1;
      continue;
    }
    const splitsPair = (text.codePointAt(lineStart + LINE_WIDTH - 1) ?? 0) > 0xffff;
    lineStart += splitsPair ? LINE_WIDTH - 1 : LINE_WIDTH;
    wrapped += `${text.slice(copiedTo, lineStart)}\n`;
    copiedTo = lineStart;
  }
  return wrapped + text.slice(copiedTo);
}

const drawn = (text: string): string => wrap(text.includes('\r') ? mapLines(text, lastFrame) : text);
const readable = (text: string): string => (isSuspect(text) ? mapLines(text, markBinary) : text);

/** Turns a command's bytes into whole lines of plain text, however the bytes were split into chunks. */
export class LineCleaner {
  readonly #decoder = new StringDecoder();
  #unfinished = '';

  /** The lines that `chunk` completes, each ending in a newline. */
  push(chunk: Buffer): string {
    const text = this.#decoder.write(chunk);
    const end = text.lastIndexOf('\n') + 1;
    if (end === 0) {
      this.#unfinished += text;
      return this.#unfinished.length > UNFINISHED_LINE_LIMIT ? this.#shortenUnfinished() : '';
    }
    const lines = this.#unfinished + text.slice(0, end);
    this.#unfinished = text.slice(end);
    return readable(drawn(withoutEscapes(lines)));
  }

  /** The last line so far, if it has no newline yet: a prompt, or the present state of a progress bar. */
  get unfinished(): string {
    const line = this.#unfinished && readable(drawn(withoutEscapes(this.#unfinished)));
    return line && `${line}\n`;
  }

  /** The last line, once the output has ended. */
  end(): string {
    this.#unfinished += this.#decoder.end();
    const last = this.unfinished;
    this.#unfinished = '';
    return last;
  }

  #shortenUnfinished(): string {
    const plain = withoutEscapes(this.#unfinished);
    const lines = drawn(plain);
    const end = lines.lastIndexOf('\n') + 1;
    this.#unfinished = lines.slice(end) + (plain.endsWith('\r') ? '\r' : '');
    return readable(lines.slice(0, end));
  }
}

export function countLines(text: string, from = 0, to: number = text.length): number {
  let count = 0;
  for (let at = text.indexOf('\n', from); at !== -1 && at < to; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The lines of a block in which each line ends in a newline. */
export const splitLines = (block: string): string[] => block.split('\n').slice(0, -1);
