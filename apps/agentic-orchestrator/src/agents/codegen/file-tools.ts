import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, relative, sep } from 'node:path';
import { clip, resolveInWorkspace, ValidationError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import type { Worktree } from '../../git/stage-all.ts';
import { mask } from '../../text/mask.ts';
import { search } from './search.ts';
import { SourceFile } from './source-file.ts';
import { type CodingTool, codingTool } from './toolbox.ts';

const PAGE = { lines: 1000, characters: 36_000 };
const LINE_LIMIT = 2000;

const path = z.string().min(1).describe('Relative to the root of the repository.');

function page(text: string, fromLine: number): string {
  const lines = text.replace(/\n$/, '').split('\n');
  let shown = '';
  let next = fromLine;
  for (; next <= lines.length && next < fromLine + PAGE.lines && shown.length < PAGE.characters; next++) {
    shown += `${next}\t${clip(lines[next - 1] ?? '', LINE_LIMIT)}\n`;
  }
  return next <= lines.length ? `${shown}[${lines.length} lines in all. Go on with from_line ${next}.]` : shown;
}

/** These run in our own process, so each path is followed to its real place, which must be in the worktree. */
export function fileTools(worktree: Worktree): CodingTool[] {
  const root = worktree.workTree;
  const locate = (name: string): string => {
    const real = resolveInWorkspace(root, root, name, 'path');
    if (relative(root, real).toLowerCase().split(sep).includes('.git'))
      throw new ValidationError('.git is off limits.');
    return real;
  };
  return [
    codingTool({
      name: 'read',
      description: 'Shows a file with line numbers, a page at a time.',
      input: z.object({ path, from_line: z.int().min(1).default(1) }),
      async use(input) {
        const file = await SourceFile.read(locate(input.path));
        const note = file.isUtf8 ? '' : '[Not UTF-8: each byte is shown as a Latin-1 character.]\n';
        // Masked before it is cut, since half of a key is not recognised as one.
        return note + page(mask(file.text), input.from_line);
      },
    }),
    codingTool({
      name: 'search',
      description:
        'Lists up to 20 lines a file that match an extended regular expression, in files that git does not ignore.',
      input: z.object({ pattern: z.string().min(1).max(1000), path: path.default('.') }),
      use: async (input) => search(worktree, input.pattern, relative(root, locate(input.path)) || '.'),
    }),
    codingTool({
      name: 'edit',
      description: 'Replaces text that occurs exactly once in a file. Line endings and encoding are kept for you.',
      input: z.object({ path, old_text: z.string().min(1), new_text: z.string() }),
      async use(input) {
        const real = locate(input.path);
        await writeFile(real, (await SourceFile.read(real)).replace(input.old_text, input.new_text));
        return 'Edited.';
      },
    }),
    codingTool({
      name: 'write',
      description: 'Creates a file and its folders, or replaces all of a file.',
      input: z.object({ path, content: z.string() }),
      async use(input) {
        const real = locate(input.path);
        const old = existsSync(real) ? await SourceFile.read(real) : undefined;
        if (old && mask(old.text) !== old.text) {
          throw new ValidationError('Part of this file is masked for you, and would be lost.', 'Use edit.');
        }
        await mkdir(dirname(real), { recursive: true });
        await writeFile(real, old ? old.replace(old.text, input.content) : input.content);
        return 'Written.';
      },
    }),
  ];
}
