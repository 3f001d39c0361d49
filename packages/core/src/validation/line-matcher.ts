import { withinTimeLimit } from './time-limit.ts';

/** Matches exactly `text`, in any case. */
export const literalPattern = (text: string): RegExp => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');

function compile(pattern: string): RegExp | undefined {
  try {
    return new RegExp(pattern, 'i');
  } catch {
    return undefined;
  }
}

/**
 * A caller's search: a line matches if it contains the text or fits it as a regular expression, in any case.
 * The returned function gives the indexes of the matching lines.
 */
export function lineMatcher(pattern: string, parameter: string): (lines: readonly string[]) => number[] {
  const literal = literalPattern(pattern);
  const compiled = compile(pattern);
  const expression = compiled?.source === literal.source ? undefined : compiled;
  const search = (lines: readonly string[]): number[] => {
    const found: number[] = [];
    for (let index = 0; index < lines.length; index++) {
      const line = lines[index] as string;
      if (literal.test(line) || expression?.test(line)) found.push(index);
    }
    return found;
  };
  return expression ? (lines) => withinTimeLimit(parameter, () => search(lines)) : search;
}
