import { accessSync, constants, statSync } from 'node:fs';
import { messageOf } from '@troika-mcp/core/validation';
import { ValidationError } from '../library/errors.ts';
import type { ImportReport } from '../library/room-types.ts';
import type { Database } from '../storage/database.ts';
import { exportFile } from './export-file.ts';
import { load } from './load.ts';
import { importFolder } from './old-folder.ts';

export async function importPath(database: Database, path: string): Promise<ImportReport> {
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    throw new ValidationError(`${path} cannot be read: ${messageOf(error)}.`);
  }
  const found = statSync(path);
  if (found.isDirectory()) return (await database.importIfOwn(path)) ?? importFolder(database.inSteps(), path);
  if (!found.isFile()) throw new ValidationError(`${path} is neither a file nor a folder.`, 'Save it to a file first.');
  return { ...(await load(database.inSteps(), await exportFile(path))), problems: [] };
}
