import { sha256 } from '@troika-mcp/core/validation';

/** A short name for whatever JSON can hold, the same each time. */
export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 24);
}
