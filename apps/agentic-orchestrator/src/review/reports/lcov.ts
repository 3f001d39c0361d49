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

/** Adds `more` to `hits`: a line was run if either says so. */
export function mergeHits(hits: LineHits, more: LineHits = new Map()): LineHits {
  for (const [file, lines] of more) {
    const merged = hits.get(file) ?? new Map<number, boolean>();
    for (const [line, wasRun] of lines) merged.set(line, wasRun || merged.get(line) === true);
    hits.set(file, merged);
  }
  return hits;
}
