import { signal } from '@preact/signals';
import type { Post } from '../../src/ui/wire.ts';
import { reasonOf, sendPost } from './client.ts';

export type Destination = Pick<Post, 'roomName' | 'to' | 'replyTo'>;

const drafts = new Map<string, Draft>();

/** What has been typed for one room or thread. It outlasts a look elsewhere, a reload and a failed send. */
export class Draft {
  readonly text = signal('');
  /** What went wrong with the last send. It is shown until the text is edited. */
  readonly problem = signal<string | undefined>(undefined);
  #sending = false;
  /** Sending the same text again after a lost answer reuses the id, so that it is stored once. */
  #attempt: Pick<Post, 'message' | 'clientMessageId'> | undefined;

  static for(key: string): Draft {
    const draft = drafts.get(key) ?? new Draft(`draft ${key}`);
    drafts.set(key, draft);
    return draft;
  }

  private constructor(key: string) {
    this.text.value = sessionStorage.getItem(key) ?? '';
    this.text.subscribe((text) => (text ? sessionStorage.setItem(key, text) : sessionStorage.removeItem(key)));
  }

  edit(text: string): void {
    this.problem.value = undefined;
    this.text.value = text;
  }

  /** Whether it was sent. */
  async send(destination: Destination): Promise<boolean> {
    const typed = this.text.value;
    const message = typed.trimEnd();
    if (this.#sending || message === '') return false;
    if (this.#attempt?.message !== message) this.#attempt = { message, clientMessageId: crypto.randomUUID() };
    this.#sending = true;
    this.problem.value = undefined;
    try {
      const { notInRoom } = await sendPost({ ...destination, ...this.#attempt });
      this.#attempt = undefined;
      // Whatever was typed meanwhile stays.
      if (this.text.value.startsWith(typed)) this.text.value = this.text.value.slice(typed.length);
      if (notInRoom) this.problem.value = `Sent, but not in this room: ${notInRoom.join(', ')}.`;
      return true;
    } catch (error) {
      this.problem.value = `Not sent. ${reasonOf(error)}`;
      return false;
    } finally {
      this.#sending = false;
    }
  }
}
