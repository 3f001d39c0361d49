import { clip, ValidationError, withinTimeLimit } from '../validation/index.ts';
import type { Parameter } from './schema.ts';

export function compilePattern(regex: string): RegExp | undefined {
  try {
    return new RegExp(`^(?:${regex})$`, 'u');
  } catch {
    return undefined;
  }
}

/** The expression is the author's, but the values are the caller's, and may make it backtrack without end. */
export function checkPattern({ name, pattern }: Parameter, values: readonly unknown[]): void {
  const expression = pattern && values.length > 0 && compilePattern(pattern.regex);
  if (!expression) return;
  const misfit = withinTimeLimit(name, () => values.find((value) => !expression.test(String(value))));
  if (misfit === undefined) return;
  throw new ValidationError(`"${name}" must be ${pattern.expected}, not "${clip(String(misfit), 80)}".`);
}
