import { createHash } from 'node:crypto';

/** A short name for whatever JSON can hold, the same each time. */
export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 24);
}
