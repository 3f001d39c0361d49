import { posix } from 'node:path';

/** A file that a command runs, or is configured by; not one that it merely looks at. */
const NAMED_FILE =
  /(?<=^|[;&|]\s*|\b(?:node|tsx|sh|bash|python3?|ruby)\s+(?:-\S+\s+)*|\s(?:-c|-p|--config|--project|--ignore-path)[= ])["']?([\w./-]+)/g;

/** The files that a line of shell is seen to run. What those run in turn is not known. */
export function filesRunBy(line: string): string[] {
  const named = Array.from(line.matchAll(NAMED_FILE), ([, path = '']) => posix.normalize(path));
  return named.includes('make') ? [...named, 'GNUmakefile', 'makefile', 'Makefile'] : named;
}
