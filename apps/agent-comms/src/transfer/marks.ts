import { randomUUID } from 'node:crypto';
import { StorageError } from '../library/errors.ts';
import { deleteRoomsOf, discardImport } from '../rooms/clearing.ts';
import type { Step } from '../storage/steps.ts';
import type { Db } from '../storage/tables.ts';

// The table `imports` remembers what has been read, and which import is under way.

/** For the old files in the store's own folder. */
export const OWN_FOLDER = 'own folder';
const RUNNING = 'running ';

export const hasMark = async (db: Db, source: string): Promise<boolean> =>
  Boolean(await db.selectFrom('imports').selectAll().where('source', '=', source).executeTakeFirst());

export async function addMark(db: Db, source: string): Promise<void> {
  await db.insertInto('imports').values({ source }).execute();
}

export async function endRunning(db: Db): Promise<void> {
  await db.deleteFrom('imports').where('source', 'like', `${RUNNING}%`).execute();
}

/** Starts the one import that may run. An earlier one, killed or alive, is ended and what it left is discarded. */
export async function startRunning(step: Step): Promise<Step> {
  const mark = `${RUNNING}${randomUUID()}`;
  await step(({ db }) => endRunning(db).then(() => addMark(db, mark)));
  const whileRunning: Step = (job) =>
    step(async (tx) => {
      if (await hasMark(tx.db, mark)) return job(tx);
      throw new StorageError('Another import has begun, or the store was cleared. Nothing was imported.');
    });
  await discardImport(whileRunning);
  return whileRunning;
}

/** Any export can be restored after this. The mark for the data folder stays, or its old files would come back. */
export async function clearStore(step: Step): Promise<void> {
  // Forgetting its mark also ends an import that has begun meanwhile.
  const forgetting: Step = (job) =>
    step(async (tx) => {
      await tx.db.deleteFrom('imports').where('source', '!=', OWN_FOLDER).execute();
      return job(tx);
    });
  await discardImport(forgetting);
  await deleteRoomsOf(forgetting, ['open', 'private', 'inbox']);
}
