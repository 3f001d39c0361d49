import { ValidationError } from '@troika-mcp/core/validation';

/** In characters: at four bytes each, the name still fits in one file name. */
const SLUG_LIMIT = 40;
const NAME_LIMIT = 200;
/** The rules of `git check-ref-format --branch`. */
const NOT_A_BRANCH = /^[-/]|^(?:@|HEAD)$|^refs\/|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(?:^|\/)\.|\.lock(?:\/|$)|[./]$/u;

export function branchFor(issue: number, title: string): string {
  const words =
    title
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
  const slug = [...words.join('-')].slice(0, SLUG_LIMIT).join('');
  return `agentic/${issue}-${slug}`.replace(/-$/, '');
}

export function requireBranchName(name: string): void {
  if (name && Buffer.byteLength(name) <= NAME_LIMIT && !NOT_A_BRANCH.test(name)) return;
  throw new ValidationError(`git does not allow the branch name ${JSON.stringify(name)}.`);
}
