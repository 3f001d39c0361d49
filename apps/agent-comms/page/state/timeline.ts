import { signal } from '@preact/signals';
import type { Message, Source } from '../../src/ui/wire.ts';
import { type Paging, Refusal, readMessages, reasonOf } from './client.ts';

const PAGE = 60;
/** The most messages in the document at once, however far one scrolls. */
const WINDOW = 3 * PAGE;

export interface Shown {
  /** Oldest first. */
  messages: Message[];
  hasOlder: boolean;
  hasNewer: boolean;
  loaded: boolean;
  error?: string;
}

/** A moving window on a list of messages. Loads run one at a time, and each starts from what the last one left. */
export class Timeline {
  readonly shown = signal<Shown>({ messages: [], hasOlder: false, hasNewer: false, loaded: false });
  /** Whether the reader is at the newest message, and so wants to be kept there. */
  readonly following = signal(true);
  readonly source: Source;
  /** All that was read since the reader left the end, oldest first. */
  #read: Message[] = [];
  #start = 0;
  #olderInStore = false;
  #newerInStore = false;
  #queue = Promise.resolve();
  readonly #waiting = new Set<string>();

  constructor(source: Source, at?: string) {
    this.source = source;
    this.following.value = at === undefined;
    this.#enqueue('first', () => (at === undefined ? this.#readLatest() : this.#readAround(at)));
  }

  latest(): void {
    this.following.value = true;
    this.refresh();
  }

  /** At the end, the last page is read afresh, which is right after any gap or clearing. */
  refresh(): void {
    this.#enqueue('refresh', async () => {
      const last = this.#read.at(-1);
      if (this.following.value || !last) return this.#readLatest();
      if (this.source.query !== undefined) return;
      this.#newerInStore ||= (await this.#page({ after: last.id, limit: 1 })).messages.length > 0;
    });
  }

  older(): void {
    this.#enqueue('older', async () => {
      if (this.#start === 0 && this.#olderInStore) {
        const { messages, hasMore } = await this.#page({ before: this.#read[0]?.id });
        this.#read = [...messages, ...this.#read];
        this.#olderInStore = hasMore;
      } else this.#start = Math.max(0, this.#start - PAGE);
    });
  }

  newer(): void {
    this.#enqueue('newer', async () => {
      if (this.#start + WINDOW >= this.#read.length && this.#newerInStore) {
        const { messages, hasMore } = await this.#page({ after: this.#read.at(-1)?.id });
        this.#read = [...this.#read, ...messages];
        this.#newerInStore = hasMore;
      }
      this.#start = Math.max(0, Math.min(this.#start + PAGE, this.#read.length - WINDOW));
    });
  }

  async #readLatest(): Promise<void> {
    const { messages, hasMore } = await this.#page({});
    // A message never changes, and keeping its object spares drawing it again.
    const known = new Map(this.#read.map((message) => [message.id, message]));
    this.#reset(
      messages.map((message) => known.get(message.id) ?? message),
      hasMore,
      false,
    );
  }

  async #readAround(id: string): Promise<void> {
    const older = await this.#page({ before: id });
    const rest = await this.#page({ after: older.messages.at(-1)?.id ?? '0' });
    this.#reset([...older.messages, ...rest.messages], older.hasMore, rest.hasMore);
  }

  #reset(messages: Message[], olderInStore: boolean, newerInStore: boolean): void {
    this.#read = messages;
    this.#start = 0;
    this.#olderInStore = olderInStore;
    this.#newerInStore = newerInStore;
  }

  async #page(paging: Partial<Paging>): Promise<{ messages: Message[]; hasMore: boolean }> {
    const { messages, hasMore } = await readMessages(this.source, { limit: PAGE, ...paging });
    return { messages: messages.reverse(), hasMore };
  }

  /** Asking again for a load that has not ended adds nothing, except that news may have come after a refresh began. */
  #enqueue(kind: string, load: () => Promise<void>): void {
    if (this.#waiting.has(kind)) return;
    this.#waiting.add(kind);
    this.#queue = this.#queue.then(async () => {
      if (kind === 'refresh') this.#waiting.delete(kind);
      const error = await load().catch((failure) => {
        if (failure instanceof Refusal) this.#reset([], false, false);
        return reasonOf(failure);
      });
      if (kind !== 'refresh') this.#waiting.delete(kind);
      this.#publish(error ?? undefined);
    });
  }

  #publish(error: string | undefined): void {
    const end = this.#start + WINDOW;
    this.shown.value = {
      messages: this.#read.slice(this.#start, end),
      hasOlder: this.#start > 0 || this.#olderInStore,
      hasNewer: end < this.#read.length || this.#newerInStore,
      loaded: true,
      error,
    };
  }
}
