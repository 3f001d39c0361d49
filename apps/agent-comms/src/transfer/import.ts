import { accessSync, constants, statSync } from 'node:fs';
import { messageOf } from '@troika-mcp/core/validation';
import * as z from 'zod';
import { RoomAlreadyExistsError, ValidationError } from '../library/errors.ts';
import type { ImportReport } from '../library/room-types.ts';
import { describeIssue } from '../library/values.ts';
import { roomExists } from '../rooms/access.ts';
import { nextSeq } from '../storage/counter.ts';
import type { Database } from '../storage/database.ts';
import type { Db, Tx } from '../storage/tables.ts';
import { type Entry, header, RECORDS, type Table, VERSION } from './format.ts';
import { filledLines } from './lines.ts';
import { Loader } from './loader.ts';
import { shifted } from './shift.ts';

const NOTHING_IMPORTED = 'Nothing was imported.';
const typed = z.looseObject({ type: z.enum([...(Object.keys(RECORDS) as Table[]), 'end']) });

class Refusal extends Error {}

function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Refusal(describeIssue(parsed.error));
}

/** Takes the numbers that the export needs, and returns the last one before them. */
async function begin(db: Db, line: unknown): Promise<{ offset: number; lastSeq: number }> {
  const { version } = header.pick({ format: true, version: true }).safeParse(line).data ?? {};
  if (version === undefined) throw new Refusal('this is not the header of an agent-comms export.');
  if (version > VERSION) throw new Refusal(`the file has version ${version}, and this release reads up to ${VERSION}.`);
  const { id, last_seq } = parse(header, line);
  const marked = await db
    .insertInto('imports')
    .values({ source: `export ${id}` })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  if (!marked.numInsertedOrUpdatedRows) throw new Refusal('this export has been imported here before.');
  return { offset: (await nextSeq(db, last_seq)) - last_seq, lastSeq: last_seq };
}

async function checkPlace(db: Db, loader: Loader, entry: Entry, lastSeq: number): Promise<void> {
  const { row } = entry;
  if ('room' in row && !loader.hasRoom(row.room)) throw new Refusal(`the file has no room '${row.room}'.`);
  if ('seq' in row && row.seq > lastSeq) throw new Refusal("its seq is beyond the header's last_seq.");
  if (entry.type === 'rooms' && entry.row.kind !== 'inbox' && (await roomExists(db, entry.row.name))) {
    throw new RoomAlreadyExistsError(
      entry.row.name,
      `${NOTHING_IMPORTED} Delete that room, or import into another store.`,
    );
  }
}

async function importExport(tx: Tx, path: string): Promise<ImportReport> {
  const loader = new Loader(tx);
  let start: Awaited<ReturnType<typeof begin>> | undefined;
  let records = 0;
  let ended = false;
  for await (const [text, number] of filledLines(path)) {
    try {
      if (ended) throw new Refusal('it follows the end line.');
      const line: unknown = JSON.parse(text);
      if (!start) {
        start = await begin(tx.db, line);
        continue;
      }
      const { type, ...fields } = parse(typed, line);
      if (type === 'end') {
        if (fields.records !== records) throw new Refusal(`it counts ${fields.records} records, not ${records}.`);
        ended = true;
        continue;
      }
      const entry = { type, row: parse<unknown>(RECORDS[type].row, fields) } as Entry;
      await checkPlace(tx.db, loader, entry, start.lastSeq);
      await loader.add(await shifted(tx.db, entry, start.offset));
      records++;
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
      const cause = error instanceof Refusal ? error.message : 'it is not JSON in UTF-8.';
      throw new ValidationError(`${path}, line ${number}: ${cause}`, NOTHING_IMPORTED);
    }
  }
  if (!ended) throw new ValidationError(`${path} is cut short: it has no end line.`, NOTHING_IMPORTED);
  return { ...(await loader.finish()), problems: [] };
}

export async function importPath(database: Database, path: string): Promise<ImportReport> {
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    throw new ValidationError(`${path} cannot be read: ${messageOf(error)}.`);
  }
  return statSync(path).isDirectory() ? database.importFolder(path) : database.write((tx) => importExport(tx, path));
}
