import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, sep } from 'node:path';
import { isInProc, MAX_PATH_LENGTH, physicalPath, resolveInWorkspace, ValidationError } from '../validation/index.ts';
import type { Parameter } from './schema.ts';

/** Where a command runs: both are real paths. */
export interface Place {
  workspace: string;
  cwd: string;
}

const KEY_AND_VALUE = /^[^=/\\]+=/;

function namesExistingFile(word: string, cwd: string): boolean {
  if (word === '' || word === '/dev/null' || word.length > MAX_PATH_LENGTH) return false;
  // Not `join`, which would fold `link/..` away. What lies behind `/proc` may exist for the command and not for us.
  return (
    existsSync(isAbsolute(word) ? word : cwd + sep + word) || (word.includes('/') && isInProc(physicalPath(cwd, word)))
  );
}

export function isPath(parameter: Parameter, value: string, { cwd }: Place): boolean {
  const format = parameter.format ?? parameter.items?.format;
  if (format !== 'path-or-value') return format === 'path';
  // Programs that take either look for a file first.
  return !KEY_AND_VALUE.test(value) || namesExistingFile(value, cwd);
}

/** Refuses a path that leads out of the workspace, and returns where it leads. */
export function checkPath(name: string, path: string, { workspace, cwd }: Place): string {
  // No shell is involved, but some programs read `~/FILE`, `@FILE` or `file:///FILE` as another place by themselves.
  if (/^~(\/|$)/.test(path)) resolveInWorkspace(workspace, cwd, homedir() + path.slice(1), name);
  if (path.startsWith('@')) resolveInWorkspace(workspace, cwd, path.slice(1), name);
  if (/^file:\//i.test(path)) throw new ValidationError(`"${name}" takes a path, not a file: address.`);
  return resolveInWorkspace(workspace, cwd, path, name);
}

/** What may be a value in `-xfVALUE`, where any of the letters may be the last flag. A lone `/` is a separator. */
function attachedValues(word: string): string[] {
  const letters = /^-([A-Za-z]{1,16})/.exec(word)?.[1] ?? '';
  return [...letters].map((_, index) => word.slice(index + 2)).filter((value) => value !== '/');
}

/**
 * A free word's meaning is unknown, so it is refused only if it names something that exists outside:
 * by itself, after `=` or `@`, or attached to a short flag.
 */
export function checkFreeWord(name: string, word: string, place: Place): void {
  const parts = [word, word.slice(word.indexOf('=') + 1), word.replace(/^@/, ''), ...attachedValues(word)];
  for (const part of new Set(parts)) if (namesExistingFile(part, place.cwd)) checkPath(name, part, place);
}
