/** A wake-up is only a hint: its writer may die before sending it, and a pooler or a network share may drop it. */
const POLL_MS = 2000;

/** Tells listeners that the store may have changed. It listens and polls only while someone cares. */
export class Changes {
  readonly #listeners = new Set<() => void>();
  readonly #listen: (wake: () => void) => Promise<() => void>;
  #stopListening: Promise<() => void> | undefined;
  #poll: NodeJS.Timeout | undefined;

  constructor(listen: (wake: () => void) => Promise<() => void>) {
    this.#listen = listen;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#poll ??= setInterval(() => this.#tick(), POLL_MS);
    this.#poll.ref();
    // Without a way to listen, the poll still serves.
    this.#stopListening ??= this.#listen(() => this.announce()).catch(() => () => {});
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#poll?.unref();
    };
  }

  announce(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  async stop(): Promise<void> {
    const stopListening = this.#stopListening;
    clearInterval(this.#poll);
    this.#poll = undefined;
    this.#stopListening = undefined;
    (await stopListening)?.();
  }

  /** Listening outlasts the last listener until the next tick, since one wait usually follows another. */
  #tick(): void {
    if (this.#listeners.size === 0) void this.stop();
    else this.announce();
  }
}
