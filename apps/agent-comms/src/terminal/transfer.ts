import { open, rm } from 'node:fs/promises';
import { plural } from '@troika-mcp/core/jobs';
import { messageOf, TroikaError } from '@troika-mcp/core/validation';
import { StorageError, ValidationError } from '../library/errors.ts';
import type { IRoomsAPI } from '../library/interface.ts';

const toStdout = (text: string): Promise<void> =>
  new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));

function failedWriting(target: string, error: unknown): never {
  throw error instanceof TroikaError ? error : new StorageError(`${target} could not be written: ${messageOf(error)}.`);
}

export async function exportStore(api: IRoomsAPI, path: string | undefined): Promise<void> {
  if (path === undefined) return api.exportTo(toStdout).catch((error) => failedWriting('The export', error));
  // The file holds private messages, and an earlier export may be someone's only backup.
  const file = await open(path, 'wx', 0o600).catch((error) => {
    throw new ValidationError(`${path} cannot be created: ${messageOf(error)}.`, 'Name a new file.');
  });
  try {
    await api.exportTo((text) => file.appendFile(text));
    await file.sync();
  } catch (error) {
    await rm(path);
    failedWriting(path, error);
  } finally {
    await file.close();
  }
}

export async function importPath(api: IRoomsAPI, path: string): Promise<void> {
  const { rooms, messages, problems } = await api.importFrom(path);
  for (const problem of problems) console.error(problem);
  console.log(`Imported ${plural(rooms, 'room')} and ${plural(messages, 'message')}.`);
}
