import { randomUUID } from 'node:crypto';
import { messageOf, TroikaError } from '@troika-mcp/core/validation';
import { withRetries } from '../retry/with-retries.ts';
import { variable } from '../settings/environment.ts';
import type { Aliases, Post, RoomLink } from './room-link.ts';

/** Once a post has been given up, others are dropped for this long. Then agent-comms is started again. */
const REST_MS = 30_000;
/** A process that is ending waits for its last posts until the one under way has taken this long. */
const LAST_POSTS_MS = 3000;

/** A crash, a silence or a failing store may pass. A refusal will not. */
const mayPass = (error: unknown): boolean => !(error instanceof TroikaError) || error.code === 'STORAGE_ERROR';

/** The room that `AGENTIC_ROOM` names. Posts go out in order behind the runs, which never wait for them. */
export class Room {
  readonly #name: string;
  readonly #warn: (message: string) => void;
  readonly #aliases: Aliases = new Map();
  readonly #closed = new AbortController();
  #link: RoomLink | undefined;
  #queue: Promise<void> = Promise.resolve();
  #busySince: number | undefined;
  /** Why the post under way is being tried again. */
  #setback: string | undefined;
  #restsUntil = 0;

  static fromEnvironment(warn: (message: string) => void): Room | undefined {
    const name = variable('AGENTIC_ROOM');
    return name === undefined ? undefined : new Room(name, warn);
  }

  private constructor(name: string, warn: (message: string) => void) {
    this.#name = name;
    this.#warn = warn;
  }

  post(content: Omit<Post, 'id'>): void {
    const post = { ...content, id: randomUUID() };
    this.#enqueue(() =>
      withRetries(() => this.#send(post), {
        signal: this.#closed.signal,
        pauseAfter: (error, backoffMs) => (mayPass(error) ? backoffMs : undefined),
      }),
    );
  }

  async close(): Promise<void> {
    const spentMs = performance.now() - (this.#busySince ?? performance.now());
    this.#enqueue(async () => this.#link?.leave());
    const timeUp = new Promise<true>((resolve) => {
      setTimeout(resolve, Math.max(0, LAST_POSTS_MS - spentMs), true).unref();
    });
    const isLate = await Promise.race([this.#queue, timeUp]);
    this.#closed.abort();
    if (isLate) await this.#giveUp(this.#setback ?? 'agent-comms did not answer in time.');
    await this.#link?.close();
  }

  get #isResting(): boolean {
    return performance.now() < this.#restsUntil;
  }

  #enqueue(work: () => Promise<void>): void {
    this.#queue = this.#queue.then(async () => {
      this.#busySince = performance.now();
      await work().catch((error: unknown) => this.#giveUp(messageOf(error)));
      this.#busySince = undefined;
      this.#setback = undefined;
    });
  }

  async #send(post: Post): Promise<void> {
    const { RoomLink } = await import('./room-link.ts');
    if (this.#isResting) return;
    this.#link ??= new RoomLink(this.#name, this.#aliases);
    try {
      await this.#link.send(post);
    } catch (error) {
      this.#setback = messageOf(error);
      await this.#dropLink();
      throw error;
    }
  }

  async #dropLink(): Promise<void> {
    const link = this.#link;
    this.#link = undefined;
    await link?.close(0);
  }

  async #giveUp(cause: string): Promise<void> {
    if (this.#isResting) return;
    this.#restsUntil = performance.now() + REST_MS;
    const [{ log }, { mask }] = await Promise.all([
      import('../logs/log.ts'),
      import('../text/mask.ts'),
      this.#dropLink(),
    ]);
    const message = mask(`Posts to the room "${this.#name}" are lost: ${cause}`);
    log('warning', 'room-failed', { message });
    this.#warn(message);
  }
}
