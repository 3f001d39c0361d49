import { parse, patch, stringify } from '@decimalturn/toml-patch';
import { messageOf } from '../../validation/index.ts';
import { type Format, isTable, type KeyPath, lineEndOf, type Table, valueAt } from './format.ts';

/** Adds a `[section]` at the end, as a person would. TOML forbids that under an inline table. */
function withSection(text: string, path: KeyPath, table: Table): string | undefined {
  const lineEnd = lineEndOf(text);
  const gap = text === '' ? '' : lineEnd.repeat(text.endsWith(lineEnd) ? 1 : 2);
  const section = `[${path.join('.')}]\n${stringify(table, { bracketSpacing: false })}`.replaceAll('\n', lineEnd);
  try {
    parse(text + gap + section);
    return text + gap + section;
  } catch {
    return undefined;
  }
}

/** `{ a: { b: table } }` at the top is the section `[a.b]`. */
function sectionOf(path: KeyPath, table: Table): [KeyPath, Table] {
  const [only, ...others] = Object.entries(table);
  return only && others.length === 0 && isTable(only[1]) ? sectionOf([...path, only[0]], only[1]) : [path, table];
}

/** Patching evens out line ends and trailing spaces everywhere, so the lines around the change are put back. */
function keepingOtherLines(original: string, patched: string): string {
  const [before = [], after = []] = [original, patched].map((text) => text.split(/(?<=\n)/));
  const isKept = (index: number): boolean => before.at(index)?.trimEnd() === after.at(index)?.trimEnd();
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most - 1 && isKept(head)) head++;
  while (head + tail < most && isKept(-1 - tail)) tail++;
  return [before.slice(0, head), after.slice(head, after.length - tail), before.slice(before.length - tail)]
    .flat()
    .join('');
}

export const tomlFormat: Format = {
  empty: '',
  parse(file, text) {
    try {
      return parse(text);
    } catch (error) {
      const { line = 1, column = 0 } = error as { line?: number; column?: number };
      // The library's message quotes the line, which may hold a key.
      throw new SyntaxError(`${file}:${line}:${column + 1}: Not valid TOML: ${messageOf(error).split('\n').at(-1)}.`);
    }
  },
  set(text, path, value) {
    const evened = text.replace(/\r?\n/g, lineEndOf(text));
    const root = parse(evened);
    const parent = valueAt(root, path.slice(0, -1)) as Table;
    const key = String(path.at(-1));
    const appended = isTable(value) && !(key in parent) ? withSection(text, ...sectionOf(path, value)) : undefined;
    if (appended !== undefined) return appended;
    if (value !== undefined) parent[key] = value;
    else delete parent[key];
    // An emptied table would be left as a header of its own.
    if (path.length === 2 && Object.keys(parent).length === 0) delete root[String(path[0])];
    return keepingOtherLines(text, patch(evened, root));
  },
};
