import type { Database } from '../storage/database.ts';

/** Sleeps until the store changes or a signal aborts. A change while awake ends the next sleep at once. */
export class Alarm {
  readonly #signals: AbortSignal[];
  readonly #stopListening: () => void;
  #rung = false;
  #wake: (() => void) | undefined;

  readonly #ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  constructor(database: Database, signals: (AbortSignal | undefined)[]) {
    this.#signals = signals.filter((signal) => signal !== undefined);
    this.#stopListening = database.onChange(this.#ring);
    for (const signal of this.#signals) signal.addEventListener('abort', this.#ring);
  }

  /** The signal that has aborted, if any. */
  get aborted(): AbortSignal | undefined {
    return this.#signals.find((signal) => signal.aborted);
  }

  async sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.#rung) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        if (ms !== Infinity) timer = setTimeout(resolve, Math.ceil(ms));
      });
    }
    clearTimeout(timer);
    this.#rung = false;
  }

  stop(): void {
    this.#stopListening();
    for (const signal of this.#signals) signal.removeEventListener('abort', this.#ring);
  }
}
