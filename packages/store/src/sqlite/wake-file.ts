import { closeSync, constants, openSync, watch, writeSync } from 'node:fs';

/** A file beside the database. Writing its one byte wakes every process that watches it. */
export class WakeFile {
  readonly #path: string;
  readonly #descriptor: number;

  constructor(path: string) {
    this.#path = path;
    this.#descriptor = openSync(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
  }

  ring(): void {
    try {
      writeSync(this.#descriptor, '.', 0);
    } catch {
      // The commit stands, and listeners find it at their next poll.
    }
  }

  listen(wake: () => void): () => void {
    const watcher = watch(this.#path, { persistent: false }, wake).on('error', () => watcher.close());
    // Something may have been written while the watch was being set up.
    wake();
    return () => watcher.close();
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
