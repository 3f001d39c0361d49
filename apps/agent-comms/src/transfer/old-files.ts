import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { clip, errnoOf, messageOf } from '@troika-mcp/core/validation';
import * as z from 'zod';
import { describeIssue, filledText, isObject, name, UNSTORABLE } from '../library/values.ts';
import { IMPORTABLE_OBJECT, isImportableObject, LONGEST_TEXT } from './format.ts';
import { filledLines } from './lines.ts';

// The files of agent-communication-mcp. The limits of a call are not applied to what it stored.

const NAMED_LINES = 10;
const LARGEST_JSON_FILE = 3_000_000;

const time = z.string().transform(Date.parse).pipe(z.number('must be a date and time'));
const text = z
  .string()
  .max(LONGEST_TEXT)
  .transform((value) => value.replace(UNSTORABLE, '\uFFFD'));
const object = z.custom<Record<string, unknown>>(isImportableObject, `must be ${IMPORTABLE_OBJECT}`);

const room = z.object({ description: text.nullish(), createdAt: time.optional() });
const user = z.object({ status: z.enum(['online', 'offline']), joinedAt: time, profile: object.nullish() });
const readMark = z.object({ lastReadMessageId: z.string().nullish(), lastReadTimestamp: time.nullish() });
const message = z.object({
  id: filledText(100),
  agentName: name,
  message: text,
  timestamp: time,
  metadata: object.nullish(),
});

export type OldRoom = z.output<typeof room>;
export type OldUser = z.output<typeof user>;
export type OldReadMark = z.output<typeof readMark>;
export type OldMessage = z.output<typeof message>;

/** Reads what can be read of a data folder, and notes each thing that cannot. */
export class OldFiles {
  readonly problems: string[] = [];
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Concurrent writers could drop a room from the list and leave its folder, so both are looked at. */
  rooms(): Map<string, OldRoom> {
    const rooms = this.#entries('rooms.json', 'rooms', room);
    try {
      for (const entry of readdirSync(join(this.#folder, 'rooms'), { withFileTypes: true })) {
        if (entry.isFile() || rooms.has(entry.name)) continue;
        if (name.safeParse(entry.name).success) rooms.set(entry.name, {});
        else this.#note('rooms', `${JSON.stringify(entry.name)} is not a room's name.`);
      }
    } catch (error) {
      this.#noteFailure('rooms', error);
    }
    return rooms;
  }

  users(roomName: string): Map<string, OldUser> {
    return this.#entries(join('rooms', roomName, 'presence.json'), 'users', user);
  }

  readMarks(roomName: string): Map<string, OldReadMark> {
    return this.#entries(join('rooms', roomName, 'read_status.json'), undefined, readMark);
  }

  async *messages(roomName: string): AsyncGenerator<OldMessage> {
    const file = join('rooms', roomName, 'messages.jsonl');
    const damaged: number[] = [];
    try {
      for await (const [line, number] of filledLines(join(this.#folder, file))) {
        const parsed = parseLine(line);
        if (parsed) yield parsed;
        else damaged.push(number);
      }
    } catch (error) {
      this.#noteFailure(file, error);
    }
    const more = damaged.length > NAMED_LINES ? ` and ${damaged.length - NAMED_LINES} more` : '';
    if (damaged.length > 0)
      this.#note(
        file,
        `no message, or one past the limits, on line ${damaged.slice(0, NAMED_LINES).join(', ')}${more}.`,
      );
  }

  /** The sound entries of an object keyed by name, which is the whole file or its `field`. */
  #entries<Value>(file: string, field: string | undefined, schema: z.ZodType<Value>): Map<string, Value> {
    const entries = new Map<string, Value>();
    const named = z.object({ name, entry: schema });
    try {
      const path = join(this.#folder, file);
      if (statSync(path).size > LARGEST_JSON_FILE) throw new Error(`it has more than ${LARGEST_JSON_FILE} bytes`);
      const whole = JSON.parse(new TextDecoder().decode(readFileSync(path)));
      const byName: unknown = field ? whole?.[field] : whole;
      if (!isObject(byName)) throw new Error(`it has no object of ${field ?? 'agents'}`);
      for (const [key, value] of Object.entries(byName)) {
        const parsed = named.safeParse({ name: key, entry: value });
        if (parsed.success) entries.set(key, parsed.data.entry as Value);
        else this.#note(file, `${JSON.stringify(clip(key, 60))} has ${describeIssue(parsed.error)}`);
      }
    } catch (error) {
      this.#noteFailure(file, error);
    }
    return entries;
  }

  #noteFailure(file: string, error: unknown): void {
    // Most of the files are made only when there is something to put in them.
    if (errnoOf(error) !== 'ENOENT') this.#note(file, `${messageOf(error).replace(/\p{Cc}+/gu, ' ')}.`);
  }

  #note(file: string, cause: string): void {
    this.problems.push(`${join(this.#folder, file)} is damaged: ${cause}`);
  }
}

function parseLine(line: string): OldMessage | undefined {
  try {
    return message.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}
