import { messageOf } from '@troika-mcp/core/validation';
import { variable } from '../settings/environment.ts';
import type { Post, RoomLink } from './room-link.ts';

/** After a failure, posts are dropped for this long. Then agent-comms is started again. */
const REST_MS = 30_000;
/** A process that is ending waits for its last posts until the one under way has taken this long. */
const LAST_POSTS_MS = 3000;

/** The room that `AGENTIC_ROOM` names. Posts go out in order behind the runs, which never wait for them. */
export class Room {
  readonly #name: string;
  readonly #warn: (message: string) => void;
  #link: RoomLink | undefined;
  #queue: Promise<void> = Promise.resolve();
  #busySince: number | undefined;
  #restsUntil = 0;

  static fromEnvironment(warn: (message: string) => void): Room | undefined {
    const name = variable('AGENTIC_ROOM');
    return name === undefined ? undefined : new Room(name, warn);
  }

  private constructor(name: string, warn: (message: string) => void) {
    this.#name = name;
    this.#warn = warn;
  }

  post(post: Post): void {
    this.#enqueue(async () => {
      const { RoomLink } = await import('./room-link.ts');
      if (this.#isResting) return;
      this.#link ??= new RoomLink(this.#name);
      await this.#link.send(post);
    });
  }

  async close(): Promise<void> {
    const spentMs = performance.now() - (this.#busySince ?? performance.now());
    this.#enqueue(async () => this.#link?.leave());
    const timeUp = new Promise<true>((resolve) => {
      setTimeout(resolve, Math.max(0, LAST_POSTS_MS - spentMs), true).unref();
    });
    if (await Promise.race([this.#queue, timeUp])) await this.#giveUp('agent-comms did not answer in time.');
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
    });
  }

  async #giveUp(cause: string): Promise<void> {
    if (this.#isResting) return;
    this.#restsUntil = performance.now() + REST_MS;
    const link = this.#link;
    this.#link = undefined;
    const [{ log }, { mask }] = await Promise.all([
      import('../logs/log.ts'),
      import('../text/mask.ts'),
      link?.close(0),
    ]);
    const message = mask(`Posts to the room "${this.#name}" are lost: ${cause}`);
    log('warning', 'room-failed', { message });
    this.#warn(message);
  }
}
