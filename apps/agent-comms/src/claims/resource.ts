import { isAbsolute, posix, relative } from 'node:path';
import { isInside, physicalPath } from '@troika-mcp/core/validation';
import { ValidationError } from '../library/errors.ts';

export interface Resource {
  name: string;
  /** Ends in a slash, so that what lies inside a folder has the folder's key as a prefix. The root's is empty. */
  key: string;
}

function relativeTo(workspace: string | undefined, path: string): string {
  if (workspace === undefined || !isAbsolute(path)) return path;
  const physical = physicalPath(workspace, path);
  return isInside(workspace, physical) ? relative(workspace, physical) : path;
}

/** One form for the ways to write a path. Letter case is ignored, as it is by the usual disks of macOS and Windows. */
export function toResource(written: string, workspace: string | undefined): Resource {
  if (written.trim() === '') throw new ValidationError('A resource must not be blank.', 'The whole project is ".".');
  const path = relativeTo(workspace, written.trim()).replaceAll('\\', '/');
  const folder = path.replace(/(^|\/)(\*\*\/\*|\*\*?)$/, '$1');
  if (folder.includes('*')) {
    throw new ValidationError(`'${written}' is a pattern.`, 'Claim the folder, or each file by its name.');
  }
  const name = posix.normalize(folder).replace(/(?<=.)\/$/, '');
  return { name, key: name === '.' ? '' : `${name.normalize('NFC').toLowerCase().replace(/\/$/, '')}/` };
}

/** The keys of the folders around `key`, from the root down. */
export function enclosingKeys(key: string): string[] {
  return ['', ...Array.from(key.matchAll(/\//g), (slash) => key.slice(0, slash.index + 1))];
}

/** The first key after all that lie inside `key`: in byte order, `0` follows `/`. */
export const keyAfter = (key: string): string => (key === '' ? '\u{10FFFF}' : `${key.slice(0, -1)}0`);
