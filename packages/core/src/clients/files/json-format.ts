import { applyEdits, createScanner, type Edit, findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { formatProblem, JSON_FILE_LIMIT, JsonFile } from '../../validation/index.ts';
import { type Format, type KeyPath, lineEndOf } from './format.ts';

// jsonc-parser's own `modify` reformats the neighbours of what it changes, and moves or drops their comments.

const endOf = (node: Node): number => node.offset + node.length;
const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });
const cut = (from: number, to: number): Edit => ({ offset: from, length: to - from, content: '' });

/** Where the run of `characters` that ends at `offset` starts. */
function skipBack(text: string, offset: number, characters: RegExp): number {
  let start = offset;
  while (start > 0 && characters.test(text.charAt(start - 1))) start--;
  return start;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(skipBack(text, offset, /[^\r\n]/), offset))?.[0] ?? '';
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

const indentStep = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentStep(text)).replaceAll('\n', lineEndOf(text) + indent);
}

function append(text: string, parent: Node, key: string | number | undefined, value: unknown): Edit[] {
  const last = parent.children?.at(-1);
  const outer = indentAt(text, parent.offset);
  const isOnOwnLine = last && /[\r\n]/.test(text.slice(parent.offset, last.offset));
  const indent = isOnOwnLine ? indentAt(text, last.offset) : outer + indentStep(text);
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;
  const name = parent.type === 'object' ? `${JSON.stringify(key)}: ` : '';
  if (last && !/[\r\n]/.test(text.slice(parent.offset, endOf(parent)))) {
    return [insert(endOf(last), `, ${name}${JSON.stringify(value)}`)];
  }
  const member = `${lineEndOf(text)}${indent}${name}${render(text, value, indent)}${hasTrailingComma ? ',' : ''}`;
  const closing = endOf(parent) - 1;
  const at = skipBack(text, closing, /\s/);
  const beforeClosing = /[\r\n]/.test(text.slice(at, closing)) ? '' : lineEndOf(text) + outer;
  return [...(last && !hasTrailingComma ? [insert(endOf(last), ',')] : []), insert(at, member + beforeClosing)];
}

function remove(text: string, parent: Node, member: Node): Edit[] {
  const siblings = parent.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const end = comma === endOf(member) ? comma + 1 : endOf(member);
  const inside = text.slice(parent.offset + 1, member.offset) + text.slice(end, endOf(parent) - 1);
  if (inside.trim() === '') return [cut(parent.offset + 1, endOf(parent) - 1)];
  // The line break before it may be what ends a comment, so it goes only if another one follows.
  const start = skipBack(text, member.offset, /[\r\n]/.test(text.charAt(end)) ? /\s/ : / /);
  return [cut(start, end), ...(comma === undefined || comma === end - 1 ? [] : [cut(comma, comma + 1)])];
}

function editsFor(text: string, path: KeyPath, value: unknown): Edit[] {
  const root = parseTree(text) as Node;
  const parent = findNodeAtLocation(root, path.slice(0, -1)) as Node;
  const node = findNodeAtLocation(root, [...path]);
  if (!node) return append(text, parent, path.at(-1), value);
  if (value === undefined) return remove(text, parent, node.parent?.type === 'property' ? node.parent : node);
  return [{ offset: node.offset, length: node.length, content: render(text, value, indentAt(text, node.offset)) }];
}

/** JSON with comments and trailing commas. */
export const jsonFormat: Format = {
  empty: '{}\n',
  parse(file, text) {
    const bytes = Buffer.from(text);
    // Claude Code keeps its history in its config, which no person writes and which may grow large.
    if (bytes.length > JSON_FILE_LIMIT) return JSON.parse(text);
    const { value, problems } = new JsonFile(file, bytes);
    if (problems[0]) throw new SyntaxError(formatProblem(problems[0]));
    return value;
  },
  set: (text, path, value) => applyEdits(text, editsFor(text, path, value)),
};
