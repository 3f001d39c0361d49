import { closeSync, openSync, writeFileSync } from 'node:fs';
import { messageOf } from '../../validation/index.ts';

const LOG_HEAD_BYTES = 62_000_000;
const LOG_TAIL_BYTES = 2_000_000;
/** Its length is part of the stored format: the head ends that far before the tail. */
export const CUT_NOTICE = '\n[The middle of this log was dropped: it passed the size limit.]\n';

/**
 * A job's raw output. It stays in memory until `open`, so that a quick command touches no disk.
 * Past the limit only the latest bytes are kept, in a ring that is appended when the job ends.
 */
export class LogWriter {
  /** Why the file is incomplete, if a write failed. */
  failure: string | undefined;
  headBytes = 0;
  #early: Buffer[] = [];
  #file: number | undefined;
  #ring: Buffer | undefined;
  #ringBytes = 0;

  open(path: string): void {
    this.#attempt(() => {
      this.#file = openSync(path, 'wx', 0o600);
      writeFileSync(this.#file, Buffer.concat(this.#early));
      this.#early = [];
    });
  }

  /** The output, for as long as there is no file. */
  get early(): Buffer {
    return Buffer.concat(this.#early);
  }

  write(chunk: Buffer): void {
    const room = this.failure === undefined ? LOG_HEAD_BYTES - this.headBytes : 0;
    const head = chunk.subarray(0, room);
    if (head.length > 0) {
      this.headBytes += head.length;
      if (this.#file === undefined) this.#early.push(Buffer.from(head));
      else this.#attempt(() => writeFileSync(this.#file as number, head));
    }
    if (head.length < chunk.length) this.#remember(chunk.subarray(head.length));
  }

  /** Whether bytes between the head and the tail are gone. */
  get isCut(): boolean {
    return this.#ringBytes > LOG_TAIL_BYTES;
  }

  /** What came after the head; from the start of a line, if the log is cut. */
  get tail(): Buffer {
    if (!this.#ring || !this.isCut) return Buffer.from(this.#ring?.subarray(0, this.#ringBytes) ?? []);
    const oldest = this.#ringBytes % LOG_TAIL_BYTES;
    const tail = Buffer.concat([this.#ring.subarray(oldest), this.#ring.subarray(0, oldest)]);
    return tail.subarray(tail.subarray(0, LOG_TAIL_BYTES / 2).indexOf('\n') + 1);
  }

  /** Returns the offset of the tail in the file, if the log is cut. */
  close(): number | undefined {
    const file = this.#file;
    if (file === undefined) return undefined;
    const notice = this.isCut ? CUT_NOTICE : '';
    if (this.#ring) this.#attempt(() => writeFileSync(file, Buffer.concat([Buffer.from(notice), this.tail])));
    this.#attempt(() => closeSync(file));
    this.#file = undefined;
    this.#ring = undefined;
    return this.isCut ? this.headBytes + notice.length : undefined;
  }

  #remember(bytes: Buffer): void {
    this.#ring ??= Buffer.allocUnsafeSlow(LOG_TAIL_BYTES);
    for (let copied = 0; copied < bytes.length; ) {
      const count = bytes.copy(this.#ring, this.#ringBytes % LOG_TAIL_BYTES, copied);
      copied += count;
      this.#ringBytes += count;
    }
  }

  /** A full disk must not fail the command, whose result is still known from its digest. */
  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.failure ??= messageOf(error);
    }
  }
}
