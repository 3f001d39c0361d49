import * as z from 'zod';
import { filledText, isObject, name, UNSTORABLE } from '../library/values.ts';

// The export file: a header, one line for each record in the order of RECORDS, and an end line with their count.
// Counters and presence are left out, since an import works them out again.

export const FORMAT = 'agent-comms';
export const VERSION = 1;

export const NOTHING_IMPORTED = 'Nothing was imported.';

const number = z.int().min(0);
/** Leaves the counter room to go on within the 15 digits of an id. */
const lastSeq = number.max(1e14);
const time = z.int().min(-8.64e15).max(8.64e15);
const room = z.string().regex(/^@?[\w-]{1,50}$/);
const text = z.string().refine((value) => value.search(UNSTORABLE) === -1, 'must not hold NUL');

function jsonOf(fits: (value: unknown) => boolean): z.ZodString {
  const holds = (json: string): boolean => {
    try {
      return fits(JSON.parse(json));
    } catch {
      return false;
    }
  };
  return z.string().refine(holds, 'must be JSON of the right shape');
}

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
      profile: jsonOf(isObject).nullable(),
      joined_at: time,
      left_at: time.nullable(),
      start_seq: number,
      read_seq: number,
      mention_seq: number,
      event_seq: number,
      returned: jsonOf((value) => Array.isArray(value) && value.every(Number.isSafeInteger)),
    }),
  },
  messages: {
    order: ['seq'],
    row: z.object({
      seq: number,
      room,
      sender: name,
      recipient: name.nullable(),
      body: text,
      metadata: jsonOf(isObject).nullable(),
      sent_at: time,
      reply_to: filledText(100).nullable(),
      thread: number.nullable(),
      client_id: filledText(200).nullable(),
      former_id: filledText(100).nullable(),
    }),
  },
  mentions: { order: ['room', 'agent', 'seq'], row: z.object({ room, agent: name, seq: number }) },
  events: {
    order: ['seq'],
    row: z.object({ seq: number, room, agent: name, kind: z.enum(['enter', 'leave']), at: time }),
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
