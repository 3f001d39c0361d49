import { clip } from '@troika-mcp/core/validation';
import { mask } from '../text/mask.ts';
import { isLogged, type Level } from './threshold.ts';

const FIELD_LIMIT = 2000;

export type Fields = Record<string, string | number | boolean | undefined>;

/** One line of JSON on stderr, with every text masked. */
export function log(level: Level, event: string, fields: Fields): void {
  if (!isLogged(level)) return;
  const masked = Object.entries(fields).map(([name, value]) => [
    name,
    typeof value === 'string' ? clip(mask(value), FIELD_LIMIT) : value,
  ]);
  const record = { time: new Date().toISOString(), level, event, ...Object.fromEntries(masked) };
  process.stderr.write(`${JSON.stringify(record)}\n`);
}
