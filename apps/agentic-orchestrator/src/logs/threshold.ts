import { variable } from '../settings/environment.ts';

const LEVELS = ['debug', 'info', 'warning', 'error', 'off'] as const;
type Threshold = (typeof LEVELS)[number];
export type Level = Exclude<Threshold, 'off'>;

let byDefault: Threshold = 'info';

/** For a command whose stderr a person reads. `AGENTIC_LOG` still wins. */
export function logOnlyOnRequest(): void {
  byDefault = 'off';
}

/** `WARN` is taken for `warning`, and a word that names no level, such as `1`, for `info`. */
function threshold(): Threshold {
  const named = variable('AGENTIC_LOG')?.toLowerCase();
  if (named === undefined) return byDefault;
  return LEVELS.find((level) => level.startsWith(named)) ?? 'info';
}

export const isLogged = (level: Level): boolean => LEVELS.indexOf(level) >= LEVELS.indexOf(threshold());
