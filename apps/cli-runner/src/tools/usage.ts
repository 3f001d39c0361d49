import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stateFolder } from '@troika-mcp/core/validation';
import { APP } from '../flags.ts';

const SAVE_DELAY_MS = 5000;

/** How often each tool has been called. It only orders the tool list, so a lost or damaged count is no error. */
export class Usage {
  readonly #path = join(stateFolder(APP), 'usage-v1.json');
  readonly #unsaved = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;

  read(): Map<string, number> {
    try {
      return new Map(Object.entries(JSON.parse(readFileSync(this.#path, 'utf8'))));
    } catch {
      return new Map();
    }
  }

  count(tool: string): void {
    this.#unsaved.set(tool, (this.#unsaved.get(tool) ?? 0) + 1);
    this.#timer ??= setTimeout(() => this.save(), SAVE_DELAY_MS).unref();
  }

  save(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#unsaved.size === 0) return;
    const counts = this.read();
    for (const [tool, calls] of this.#unsaved) counts.set(tool, (counts.get(tool) ?? 0) + calls);
    this.#unsaved.clear();
    try {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      writeFileSync(`${this.#path}.${process.pid}`, JSON.stringify(Object.fromEntries(counts)));
      renameSync(`${this.#path}.${process.pid}`, this.#path);
    } catch {
      // The order of the list stays as it was.
    }
  }
}
