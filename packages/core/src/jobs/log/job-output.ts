import { type Digest, OutputDigest } from '../../process/index.ts';
import type { LineBlock } from '../record.ts';
import { type Bytes, blocksOf, fileBytes, findLine, lineContaining } from './log-reader.ts';
import { LogWriter } from './log-writer.ts';

async function* joined(first: Bytes, last: Buffer): AsyncGenerator<Buffer> {
  yield* first;
  yield last;
}

/** A running job's output: digested for its result, logged for `output`, and watched for `await`. */
export class JobOutput {
  path: string | undefined;
  readonly #digest = new OutputDigest();
  readonly #log = new LogWriter();
  readonly #watchers = new Set<(newLines: string) => void>();

  get digest(): Digest {
    return this.#digest.digest;
  }

  get loggedBytes(): number {
    return this.#log.headBytes;
  }

  get logFailure(): string | undefined {
    return this.#log.failure;
  }

  keepAt(path: string): void {
    this.path = path;
    this.#log.open(path);
  }

  write(chunk: Buffer): void {
    this.#log.write(chunk);
    const lines = this.#digest.write(chunk);
    for (const watcher of this.#watchers) watcher(lines + this.#digest.unfinishedLine);
  }

  /** Returns the offset of the tail in the log file, if its middle was dropped. */
  end(): number | undefined {
    this.#digest.end();
    return this.#log.close();
  }

  /** The log as it is at this moment. */
  blocks(): AsyncGenerator<LineBlock> {
    const { headBytes, early, tail, isCut } = this.#log;
    const head = this.path === undefined || early.length > 0 ? [early] : fileBytes(this.path, 0, headBytes);
    if (!isCut) return blocksOf(joined(head, tail));
    const { lineCount } = this.digest;
    return blocksOf(head, () => ({ bytes: tail, lineCount }));
  }

  /** `past` is the log up to now; later output is checked as it arrives. */
  async watchFor(text: string, past: AsyncIterable<LineBlock>, signal: AbortSignal): Promise<string> {
    const future = new Promise<string>((resolve) => {
      const watcher = (newLines: string): void => {
        const line = lineContaining(newLines, text);
        if (line !== undefined) resolve(line);
      };
      this.#watchers.add(watcher);
      signal.addEventListener('abort', () => this.#watchers.delete(watcher));
    });
    return (await findLine(past, text)) ?? future;
  }
}
