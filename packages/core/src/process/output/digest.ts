import { REPLY_LIMIT } from '../../validation/index.ts';
import { countLines, LineCleaner, splitLines } from './clean-lines.ts';
import { ErrorLines, type Excerpt } from './error-lines.ts';

/** All that is needed to show an output at any size up to a reply's. It is plain data, and is stored. */
export interface Digest {
  bytes: number;
  lineCount: number;
  /** The first lines; all of them, if the output is short. */
  head: string[];
  /** The last lines, if the output is longer than `head`. */
  tail: string[];
  errors: Excerpt[];
}

/** Follows an output of any length in constant memory. */
export class OutputDigest {
  readonly #cleaner = new LineCleaner();
  readonly #errors = new ErrorLines();
  #bytes = 0;
  #lineCount = 0;
  #head = '';
  #tail = '';

  /** Returns the lines that the chunk completed, cleaned. */
  write(chunk: Buffer): string {
    this.#bytes += chunk.length;
    return this.#add(this.#cleaner.push(chunk));
  }

  /** Returns the last line, if it had no newline. */
  end(): string {
    return this.#add(this.#cleaner.end());
  }

  get unfinishedLine(): string {
    return this.#cleaner.unfinished;
  }

  /** The output so far. */
  get digest(): Digest {
    const unfinished = this.#cleaner.unfinished;
    const lineCount = this.#lineCount + countLines(unfinished);
    const isLong = this.#tail !== '';
    return {
      bytes: this.#bytes,
      lineCount,
      head: splitLines(isLong ? this.#head : this.#head + unfinished),
      tail: isLong ? splitLines(this.#tail + unfinished) : [],
      errors: this.#errors.excerpts,
    };
  }

  #add(block: string): string {
    if (block === '') return block;
    this.#errors.scan(block, this.#lineCount + 1);
    this.#lineCount += countLines(block);

    const room = REPLY_LIMIT - this.#head.length;
    const headEnd = room <= 0 ? 0 : block.indexOf('\n', room - 1) + 1 || block.length;
    this.#head += block.slice(0, headEnd);
    const tail = block.length - headEnd > REPLY_LIMIT * 2 ? block.slice(headEnd) : this.#tail + block.slice(headEnd);
    // Trimming waits until there is plenty to drop, so that small writes stay cheap.
    const isAmple = tail.length > REPLY_LIMIT * 2;
    this.#tail = isAmple ? tail.slice(tail.lastIndexOf('\n', tail.length - REPLY_LIMIT) + 1) : tail;
    return block;
  }
}
