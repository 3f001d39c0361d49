import { clip } from '@troika-mcp/core/validation';
import type { ChangedFile } from '../../review/index.ts';

const GENERATED = /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lock)$/;

/** A file's patch, or only its name where the patch tells a reader nothing. */
export function patchOf({ path, status, binary, patch }: ChangedFile): string {
  return binary || GENERATED.test(path) ? `${path}: ${status} (not shown)\n` : patch;
}

/** A patch with the new file's line numbers in its margin: a model that has to count from `@@` misplaces its findings. */
export function numbered(patch: string): string {
  let next: number | undefined;
  const rows = patch.split('\n').map((row) => {
    const start = /^@@ \S+ \+(\d+)/.exec(row)?.[1];
    if (start) next = Number(start);
    else if (row.startsWith('diff --git ')) next = undefined;
    else if (next !== undefined && /^[-+ ]/.test(row)) return `${row.startsWith('-') ? '' : next++}\t${row}`;
    return row;
  });
  return rows.join('\n');
}

/** The whole diff in parts of at most `limit` characters, cut between files where it can be, and else between lines. */
export function diffParts(patches: readonly { path: string; text: string }[], limit: number): string[] {
  const parts = [''];
  const add = (text: string, heading: string): void => {
    const last = parts.at(-1) ?? '';
    if (last && last.length + text.length > limit) parts.push(heading + text);
    else parts[parts.length - 1] = last + text;
  };
  for (const { path, text } of patches) {
    if (text.length <= limit) add(text.endsWith('\n') ? text : `${text}\n`, '');
    else for (const line of text.split('\n')) add(`${clip(line, limit / 2)}\n`, `${path}, continued\n`);
  }
  return parts;
}
