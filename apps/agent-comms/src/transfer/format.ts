import * as z from 'zod';
import { filledText, isObjectWithin, name, UNSTORABLE } from '../library/values.ts';
import { inboxOf } from '../storage/tables.ts';

// The export file: a header, one line for each record in the order of RECORDS, and an end line with their count.
// Counters and presence are left out, since an import works them out again.

export const FORMAT = 'agent-comms';
export const VERSION = 1;

export const NOTHING_IMPORTED = 'Nothing was imported.';

/** Above what a call takes, since agent-communication-mcp kept more. With its escapes, a record still fits a line. */
export const LONGEST_TEXT = 100_000;
const DEEPEST_OBJECT = 100;
export const IMPORTABLE_OBJECT = `an object of at most ${LONGEST_TEXT} characters and ${DEEPEST_OBJECT} levels`;
export const isImportableObject = (value: unknown): boolean => isObjectWithin(value, LONGEST_TEXT, DEEPEST_OBJECT);

const number = z.int().min(0);
const seq = number.min(1);
/** Leaves the counter room to go on within the 15 digits of an id. */
const lastSeq = number.max(1e14);
const time = z.int().min(-8.64e15).max(8.64e15);
const room = z.string().regex(/^@?[\w-]{1,50}$/);
const text = z
  .string()
  .max(LONGEST_TEXT)
  .refine((value) => value.search(UNSTORABLE) === -1, 'must not hold NUL');

function jsonOf(fits: (value: unknown) => boolean, shape: string): z.ZodString {
  const holds = (json: string): boolean => {
    try {
      return fits(JSON.parse(json));
    } catch {
      return false;
    }
  };
  return z.string().refine(holds, `must be JSON of ${shape}`);
}

const object = jsonOf(isImportableObject, IMPORTABLE_OBJECT);

/** By table. `order` is a unique key, by which the table is read in batches. */
export const RECORDS = {
  agents: { order: ['name'], row: z.object({ name, seen_at: time }) },
  rooms: {
    order: ['name'],
    row: z
      .object({
        name: room,
        kind: z.enum(['open', 'private', 'inbox']),
        description: text.nullable(),
        max_members: number.nullable(),
        created_at: time,
      })
      .refine(({ name, kind }) => name.startsWith('@') === (kind === 'inbox'), 'only an inbox has a name with @'),
  },
  invitations: { order: ['room', 'agent'], row: z.object({ room, agent: name }) },
  members: {
    order: ['room', 'agent'],
    row: z.object({
      room,
      agent: name,
      profile: object.nullable(),
      joined_at: time,
      left_at: time.nullable(),
      start_seq: number,
      read_seq: number,
      mention_seq: number,
      event_seq: number,
      returned: jsonOf((value) => Array.isArray(value) && value.every(Number.isSafeInteger), 'a list of seqs'),
    }),
  },
  messages: {
    order: ['seq'],
    row: z
      .object({
        seq,
        room,
        sender: name,
        recipient: name.nullable(),
        body: text,
        metadata: object.nullable(),
        sent_at: time,
        reply_to: filledText(100).nullable(),
        thread: number.nullable(),
        client_id: filledText(200).nullable(),
        former_id: filledText(100).nullable(),
      })
      .refine(
        ({ room, recipient }) => (recipient === null ? !room.startsWith('@') : room === inboxOf(recipient)),
        "a direct message, and no other, is in its recipient's inbox",
      ),
  },
  mentions: { order: ['room', 'agent', 'seq'], row: z.object({ room, agent: name, seq }) },
  events: {
    order: ['seq'],
    row: z.object({ seq, room, agent: name, kind: z.enum(['enter', 'leave']), at: time }),
  },
  claims: {
    order: ['room', 'key'],
    row: z.object({ room, key: text, resource: text, agent: name, note: text.nullable(), expires_at: time }),
  },
} as const;

export type Table = keyof typeof RECORDS;
export type Row<Name extends Table> = z.output<(typeof RECORDS)[Name]['row']>;
export type Entry = { [Name in Table]: { type: Name; row: Row<Name> } }[Table];

/** What an import reads. Its seqs count from 1, whatever the store has used. */
export interface Source {
  /** What the store remembers it by, if it must not come in twice. */
  mark?: string;
  /** The counter's value, where that is beyond the last entry's seq. */
  lastSeq: number;
  /** Reads from the start each time. A room comes before all that is in it. */
  entries(): AsyncIterable<Entry>;
}

export const header = z.object({ format: z.literal(FORMAT), version: z.int(), id: z.uuid(), last_seq: lastSeq });
