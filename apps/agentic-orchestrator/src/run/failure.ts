import { formatError, TroikaError } from '@troika-mcp/core/validation';
import { mask } from '../text/mask.ts';
import type { Failure } from './events.ts';

export function failureOf(error: unknown): Failure {
  const code = error instanceof TroikaError ? error.code : 'INTERNAL_ERROR';
  // PostgreSQL stores no NUL in text.
  const message = mask(formatError(error))
    .slice(code.length + 2)
    .replaceAll('\0', '');
  return { code, message, error };
}
