/** For each file, whether each of its executable lines was run. */
export type LineHits = Map<string, Map<number, boolean>>;

/** `locate` turns a path as the report spells it into one relative to the repository. */
export function parseLcov(text: string, locate: (path: string) => string): LineHits {
  const files: LineHits = new Map();
  let lines: Map<number, boolean> | undefined;
  for (const [, path, line, hits] of text.matchAll(/^\s?(?:SF:(.+)|DA:(\d+),(\d+))/gm)) {
    if (path === undefined) {
      // Several suites may each report on one file.
      lines?.set(Number(line), lines.get(Number(line)) || Number(hits) > 0);
      continue;
    }
    const file = locate(path.trim());
    lines = files.get(file) ?? new Map();
    files.set(file, lines);
  }
  return files;
}
