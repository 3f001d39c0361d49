import { unlinkSync } from 'node:fs';
import { errnoOf } from '../validation/index.ts';

/**
 * Removes a socket or a named pipe, if it is there. Not by `rmSync`, which stats it: until the next stat, Node would
 * then resolve modules without following links.
 */
export function removeSpecialFile(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
  }
}
