import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import type Anthropic from '@anthropic-ai/sdk';
import type { ModelReply } from '../../model/model.ts';

const VERSION = 1;

type Entry =
  | { type: 'start'; version: number; from: string; prompt: string; tree: string }
  | { type: 'reply'; reply: ModelReply }
  | { type: 'response'; content: Anthropic.MessageParam['content']; tree: string; elapsedMs: number }
  | { type: 'abandoned'; reason: string; tree: string };

type EntryOf<Type> = Extract<Entry, { type: Type }>;

function readEntries(path: string): Entry[] {
  if (!existsSync(path)) return [];
  const bytes = readFileSync(path);
  // A process that was killed may have left half a line.
  const whole = bytes.lastIndexOf('\n') + 1;
  if (whole < bytes.length) truncateSync(path, whole);
  const lines = bytes.toString('utf8', 0, whole).split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/**
 * The conversations of one task, as JSON lines. Each turn is stored with the tree that it left,
 * so that a new process can go on from the last one.
 */
export class Transcript {
  readonly #path: string;
  /** From the latest start on. */
  #entries: Entry[];

  constructor(path: string) {
    this.#path = path;
    mkdirSync(dirname(path), { recursive: true });
    const all = readEntries(path);
    this.#entries = all.slice(
      Math.max(
        0,
        all.findLastIndex(({ type }) => type === 'start'),
      ),
    );
  }

  /** The commit that the work builds on and the tree that it has reached, once it has started. */
  get position(): { from: string; tree: string } | undefined {
    const [start] = this.#all('start');
    const last = this.#entries.findLast((entry) => entry.type !== 'reply');
    return start && last && { from: start.from, tree: last.tree };
  }

  /** Why the latest conversation cannot be continued, if it cannot. */
  get abandonedFor(): string | undefined {
    return this.#all('abandoned')[0]?.reason;
  }

  get steps(): number {
    return this.#all('reply').length;
  }

  get elapsedMs(): number {
    return this.#all('response').at(-1)?.elapsedMs ?? 0;
  }

  /** A reply that has not been acted on. */
  get pendingReply(): ModelReply | undefined {
    const last = this.#entries.at(-1);
    return last?.type === 'reply' ? last.reply : undefined;
  }

  get lastResponse(): Anthropic.MessageParam['content'] | undefined {
    return this.#all('response').at(-1)?.content;
  }

  get messages(): Anthropic.MessageParam[] {
    return this.#entries.flatMap((entry): Anthropic.MessageParam[] => {
      if (entry.type === 'start') return [{ role: 'user', content: entry.prompt }];
      if (entry.type === 'reply') return [{ role: 'assistant', content: entry.reply.content }];
      return entry.type === 'response' ? [{ role: 'user', content: entry.content }] : [];
    });
  }

  start(start: { from: string; tree: string; prompt: string }): void {
    this.#entries = [];
    this.add({ type: 'start', version: VERSION, ...start });
  }

  add(entry: Entry): void {
    appendFileSync(this.#path, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    this.#entries.push(entry);
  }

  #all<Type extends Entry['type']>(type: Type): EntryOf<Type>[] {
    return this.#entries.filter((entry): entry is EntryOf<Type> => entry.type === type);
  }
}
