import * as z from 'zod';
import { ValidationError } from '../library/errors.ts';
import { describeIssue } from '../library/values.ts';
import { type Entry, header, NOTHING_IMPORTED, RECORDS, type Source, type Table, VERSION } from './format.ts';
import { filledLines, LONGEST_LINE } from './lines.ts';

const typed = z.object({
  type: z.enum([...(Object.keys(RECORDS) as Table[]), 'end']),
  records: z.unknown().optional(),
});

class Refusal extends Error {}

function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Refusal(describeIssue(parsed.error));
}

/** Gives a line's JSON to `read`, and names the line in any refusal. */
function readLine<Value>(path: string, [text, number]: [string, number], read: (json: unknown) => Value): Value {
  try {
    if (text.length > LONGEST_LINE) throw new Refusal(`it has more than ${LONGEST_LINE} characters.`);
    return read(JSON.parse(text));
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
    const cause = error instanceof Refusal ? error.message : 'it is not JSON in UTF-8.';
    throw new ValidationError(`${path}, line ${number}: ${cause}`, NOTHING_IMPORTED);
  }
}

function toHeader(json: unknown): z.output<typeof header> {
  const { version } = header.pick({ format: true, version: true }).safeParse(json).data ?? {};
  if (version === undefined) throw new Refusal('this is not the header of an agent-comms export.');
  if (version > VERSION) throw new Refusal(`the file has version ${version}, and this release reads up to ${VERSION}.`);
  return parse(header, json);
}

const cutShort = (path: string): ValidationError =>
  new ValidationError(`${path} is cut short: it has no end line.`, NOTHING_IMPORTED);

async function* entriesIn(path: string, lastSeq: number): AsyncGenerator<Entry> {
  const rooms = new Set<string>();
  let records = 0;
  let ended = false;
  const toEntry = (json: unknown): Entry | undefined => {
    if (ended) throw new Refusal('it follows the end line.');
    const { type, records: counted } = parse(typed, json);
    if (type === 'end') {
      if (counted !== records) throw new Refusal(`it counts ${counted} records, not ${records}.`);
      ended = true;
      return undefined;
    }
    const entry = { type, row: parse<unknown>(RECORDS[type].row, json) } as Entry;
    const { row } = entry;
    if (entry.type === 'rooms') rooms.add(entry.row.name);
    if ('room' in row && !rooms.has(row.room)) throw new Refusal(`the file has no room '${row.room}'.`);
    // A mark beyond the counter would make its member miss the messages to come.
    const seqs = 'read_seq' in row ? [row.start_seq, row.read_seq, row.mention_seq, row.event_seq] : [];
    if (Math.max(...seqs, 'seq' in row ? row.seq : 0) > lastSeq) {
      throw new Refusal("it has a seq beyond the header's last_seq.");
    }
    records++;
    return entry;
  };
  const lines = filledLines(path);
  await lines.next();
  for await (const line of lines) {
    const entry = readLine(path, line, toEntry);
    if (entry) yield entry;
  }
  if (!ended) throw cutShort(path);
}

/** A file that `export` wrote. Reading its entries throws at the first line that is wrong. */
export async function exportFile(path: string): Promise<Source> {
  for await (const line of filledLines(path)) {
    const { id, last_seq } = readLine(path, line, toHeader);
    return { mark: `export ${id}`, lastSeq: last_seq, entries: () => entriesIn(path, last_seq) };
  }
  throw cutShort(path);
}
