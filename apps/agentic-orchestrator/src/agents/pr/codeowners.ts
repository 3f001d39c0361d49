import { sameLogin } from '../../github/people.ts';

export const CODEOWNERS_PATHS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];
/** GitHub takes no more in one pull request. */
const MAX_REVIEWERS = 15;

/** GitHub ignores a larger file. */
const SIZE_LIMIT = 3 * 1024 * 1024;

interface Rule {
  segments: string[];
  owners: string[];
}

/** Wildcard matching that returns only to the last star. A regular expression can take minutes over `*a*a*a*a*b`. */
function fits(
  pattern: ArrayLike<string>,
  items: ArrayLike<string>,
  star: string,
  isLike: (wanted: string, item: string) => boolean,
): boolean {
  let [at, lastStar, starEnd] = [0, -1, 0];
  for (let index = 0; index < items.length || at < pattern.length; ) {
    const [wanted, item] = [pattern[at], items[index]];
    if (wanted === star) [lastStar, starEnd] = [at++, index];
    else if (wanted !== undefined && item !== undefined && isLike(wanted, item)) [at, index] = [at + 1, index + 1];
    else if (lastStar < 0 || starEnd === items.length) return false;
    else [at, index] = [lastStar + 1, ++starEnd];
  }
  return true;
}

const fitsName = (pattern: string, name: string): boolean =>
  fits(pattern, name, '*', (wanted, character) => wanted === '?' || wanted === character);

/** As in `.gitignore`, except that brackets and `!` are plain text, and `docs/*` does not reach into subfolders. */
function segmentsOf(pattern: string): string[] {
  const isAnchored = pattern.slice(0, -1).includes('/');
  const names = pattern
    .replace(/\\(.)/g, '$1')
    .replace(/^\/|\/$/g, '')
    .split('/');
  const below = /\/(\*\*)?$/.test(pattern) ? ['*', '**'] : pattern.endsWith('/*') ? [] : ['**'];
  return [...(isAnchored ? [] : ['**']), ...names, ...below];
}

function ruleIn(line: string): Rule[] {
  const [pattern, ...words] = line.replace(/(?:^|\s)#.*/, '').match(/(?:\\.|\S)+/g) ?? [];
  if (!pattern) return [];
  // An owner given by e-mail address cannot be asked through the API.
  const owners = words.filter((word) => /^@[\w-]+(?:\/[\w.-]+)?$/.test(word)).map((word) => word.slice(1));
  return [{ segments: segmentsOf(pattern), owners }];
}

/** Finds a path's last rule without trying them all: a rule is filed under its rarest segment that has no wildcard. */
function finderOf(rules: Rule[]): (names: string[]) => Rule | undefined {
  const filed = new Map<string, number[]>();
  const countOf = (name: string): number => filed.get(name)?.length ?? 0;
  for (const [index, { segments }] of rules.entries()) {
    const [key = ''] = segments.filter((name) => !/[*?]/.test(name)).sort((a, b) => countOf(a) - countOf(b));
    if (!filed.get(key)?.push(index)) filed.set(key, [index]);
  }
  return (names) => {
    const isMatch = (index: number): boolean => fits(rules[index]?.segments ?? [], names, '**', fitsName);
    return rules[Math.max(...['', ...names].map((key) => filed.get(key)?.findLast(isMatch) ?? -1))];
  };
}

/** The `user` and `org/team` names that own `paths`, those of most files first. The last matching line wins. */
export function reviewersFor(codeowners: string, paths: readonly string[], author: string | undefined): string[] {
  if (Buffer.byteLength(codeowners) > SIZE_LIMIT) return [];
  const ruleFor = finderOf((codeowners.match(/[^\r\n]+/g) ?? []).flatMap(ruleIn));
  const owned = new Map<string, { name: string; files: number }>();
  for (const path of paths) {
    for (const name of ruleFor(path.split('/'))?.owners ?? []) {
      const entry = owned.get(name.toLowerCase()) ?? { name, files: 0 };
      owned.set(name.toLowerCase(), { ...entry, files: entry.files + 1 });
    }
  }
  const owners = [...owned.values()].sort((one, other) => other.files - one.files).map(({ name }) => name);
  return owners.filter((name) => !sameLogin(name, author)).slice(0, MAX_REVIEWERS);
}
