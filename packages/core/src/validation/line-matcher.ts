import { createContext, Script } from 'node:vm';
import { ValidationError } from './errors.ts';

const MATCH_TIME_LIMIT_MS = 250;

function compile(pattern: string): RegExp | undefined {
  try {
    return new RegExp(pattern, 'i');
  } catch {
    return undefined;
  }
}

/**
 * A caller's search: a line matches if it contains the text or fits it as a regular expression, in any case.
 * The returned function gives the indexes of the matching lines. A pattern that backtracks without end is
 * stopped, which only `vm` can do.
 */
export function lineMatcher(pattern: string, parameter: string): (lines: readonly string[]) => number[] {
  const literal = new RegExp(pattern.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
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
  if (!expression) return search;

  const script = new Script('search(lines)');
  const context = createContext({ search, lines: [] });
  return (lines) => {
    context.lines = lines;
    try {
      return script.runInContext(context, { timeout: MATCH_TIME_LIMIT_MS });
    } catch {
      throw new ValidationError(`The pattern in "${parameter}" takes too long to match.`, 'Use a simpler one.');
    }
  };
}
