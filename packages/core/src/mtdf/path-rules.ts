import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, sep } from 'node:path';
import { resolveInWorkspace } from '../validation/index.ts';
import type { Parameter } from './schema.ts';

/** Where a command runs: both are real paths. */
export interface Place {
  workspace: string;
  cwd: string;
}

const KEY_AND_VALUE = /^[^=/\\]+=/;

function namesExistingFile(word: string, cwd: string): boolean {
  // Not `join`, which would fold `link/..` away.
  return word !== '' && word !== '/dev/null' && existsSync(isAbsolute(word) ? word : cwd + sep + word);
}

export function isPath(parameter: Parameter, value: string, { cwd }: Place): boolean {
  const format = parameter.format ?? parameter.items?.format;
  if (format !== 'path-or-value') return format === 'path';
  // Programs that take either look for a file first.
  return !KEY_AND_VALUE.test(value) || namesExistingFile(value, cwd);
}

/** Refuses a path that leads out of the workspace, and returns where it leads. */
export function checkPath(name: string, path: string, { workspace, cwd }: Place): string {
  // No shell expands the tilde, but some programs do.
  if (/^~(\/|$)/.test(path)) resolveInWorkspace(workspace, cwd, homedir() + path.slice(1), name);
  return resolveInWorkspace(workspace, cwd, path, name);
}

/**
 * A free word's meaning is unknown, so it is refused only if it names something that exists outside:
 * by itself, after `=` or `@`, or attached to a short flag.
 */
export function checkFreeWord(name: string, word: string, place: Place): void {
  const attached = /^(?:@|-[A-Za-z]+)([./].+)$/s.exec(word)?.[1];
  for (const part of new Set([word, word.slice(word.indexOf('=') + 1), attached ?? ''])) {
    if (namesExistingFile(part, place.cwd)) checkPath(name, part, place);
  }
}
