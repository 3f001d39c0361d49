import { existsSync, statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { type Digest, OutputDigest } from '../../process/index.ts';
import { fileBytes, findLine, storedBlocks } from '../log/log-reader.ts';
import { hasEnded, type JobRecord, type JobView, type LineBlock } from '../record.ts';
import type { JobFolder } from './job-folder.ts';

const POLL_MS = 250;

/** A job read from disk: an old one, or one that another process is running, which can only be polled. */
export class StoredJob implements JobView {
  record: JobRecord;
  readonly #folder: JobFolder;
  readonly #path: string;

  constructor(record: JobRecord, folder: JobFolder) {
    this.record = record;
    this.#folder = folder;
    this.#path = folder.logPath(record.id);
  }

  get logPath(): string | undefined {
    return existsSync(this.#path) ? this.#path : undefined;
  }

  async digest(): Promise<Digest> {
    if (this.record.digest) return this.record.digest;
    const output = new OutputDigest();
    for await (const chunk of fileBytes(this.#path)) output.write(chunk);
    return output.digest;
  }

  blocks(): AsyncIterable<LineBlock> {
    return storedBlocks(this.#path, this.record);
  }

  async whenEnded(signal: AbortSignal): Promise<void> {
    while (!hasEnded(this.record)) {
      await delay(POLL_MS, undefined, { signal });
      this.record = this.#folder.load(this.record.id) ?? { ...this.record, state: 'interrupted' };
    }
  }

  async whenPrinted(text: string, signal: AbortSignal): Promise<string> {
    for (let searchedSize = -1; ; await delay(POLL_MS, undefined, { signal })) {
      const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
      const line = size === searchedSize ? undefined : await findLine(this.blocks(), text);
      if (line !== undefined) return line;
      searchedSize = size;
    }
  }
}
