import { clip, ValidationError } from '@troika-mcp/core/validation';
import { GitError, runGit } from '../../git/run-git.ts';
import type { Worktree } from '../../git/stage-all.ts';
import { mask } from '../../text/mask.ts';

const MATCHES = 100;
const MATCH_LIMIT = 300;
const OUTPUT_LIMIT = 4 * 1024 * 1024;
const REPEAT_LIMIT = 2000;
const TIMEOUT_MS = 20_000;

/** At most how often a part is copied when the pattern is compiled, which can take gigabytes. */
function repeatsIn(pattern: string): number {
  let [ofGroups, ofOne] = [1, 1];
  for (const { 1: least, 2: most, index } of pattern.matchAll(/(?<!\\)\{(\d*),?(\d*)\}/g)) {
    const count = Math.max(1, Number(least), Number(most));
    if (/[)}*+?]/.test(pattern[index - 1] ?? '')) ofGroups *= count;
    else ofOne = Math.max(ofOne, count);
  }
  return ofGroups * ofOne;
}

/** In a process of its own, where a pattern that never ends can be stopped. */
async function grep(worktree: Worktree, pattern: string, under: string): Promise<string[]> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const args = ['grep', '--untracked', '-I', '-n', '-z', '-E', '--max-count=20', '-e', pattern, '--', under];
  try {
    return (await runGit(worktree, args, { signal, firstBytes: OUTPUT_LIMIT })).replaceAll('\0', ':').split(/\r?\n/);
  } catch (error) {
    if (error instanceof GitError && error.exitCode === 1) return [];
    if (!signal.aborted) throw error;
    throw new ValidationError(`The search took over ${TIMEOUT_MS / 1000} s.`, 'Simplify the pattern, or give a path.');
  }
}

/** The matching lines under a path of the worktree, as the model is shown them. */
export async function search(worktree: Worktree, pattern: string, under: string): Promise<string> {
  if (repeatsIn(pattern) > REPEAT_LIMIT) {
    throw new ValidationError(
      `The pattern repeats a part over ${REPEAT_LIMIT} times.`,
      'Use * or + in place of {n,m}.',
    );
  }
  const lines = await grep(worktree, pattern, under);
  if (lines.length === 0) return 'No match.';
  const shown = mask(lines.slice(0, MATCHES).join('\n'))
    .split('\n')
    .map((line) => clip(line, MATCH_LIMIT));
  const isCut = lines.length > MATCHES || Buffer.byteLength(lines.join('\n')) >= OUTPUT_LIMIT - lines.length;
  return [...shown, ...(isCut ? ['[There is more. Narrow the search.]'] : [])].join('\n');
}
