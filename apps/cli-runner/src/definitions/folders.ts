import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDefinitionName } from '@troika-mcp/core/mtdf';
import { configFolder, JSON_FILE_LIMIT, messageOf, type Problem } from '@troika-mcp/core/validation';
import { APP } from '../flags.ts';

export const userFolder = (): string => join(configFolder(APP), 'tools');
export const workspaceFolders = (workspace: string): string[] => [
  join(workspace, '.ahma', 'tools'),
  join(workspace, '.ahma'),
];

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function definitionPaths(folder: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return names
    .filter(isDefinitionName)
    .sort()
    .map((name) => join(folder, name));
}

export function problemWith(file: string, cause: string, suggestion: string): Problem {
  return { file, line: 1, column: 1, cause, suggestion };
}

/** A file's bytes, or the reason why not. A repository may hold a link to an endless device under any name. */
export function readSource(path: string): Buffer | Problem {
  try {
    const file = statSync(path);
    if (!file.isFile()) return problemWith(path, 'This is not a regular file.', 'Remove or rename it.');
    if (file.size > JSON_FILE_LIMIT)
      return problemWith(path, `The file is larger than ${JSON_FILE_LIMIT} bytes.`, 'Split it.');
    return readFileSync(path);
  } catch (error) {
    return problemWith(path, `It cannot be read (${messageOf(error)}).`, 'Check the path and its permissions.');
  }
}
