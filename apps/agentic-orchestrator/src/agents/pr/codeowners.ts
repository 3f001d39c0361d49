import { sameLogin } from '../../github/people.ts';

export const CODEOWNERS_PATHS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];
/** GitHub takes no more in one pull request. */
const MAX_REVIEWERS = 15;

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

/** The `user` and `org/team` names that own `paths`, those of most files first. The last matching line wins. */
export function reviewersFor(codeowners: string, paths: readonly string[], author: string | undefined): string[] {
  const rules = codeowners.split(/\r\n?|\n/).flatMap(ruleIn);
  const owned = new Map<string, { name: string; files: number }>();
  for (const path of paths) {
    const names = path.split('/');
    for (const name of rules.findLast(({ segments }) => fits(segments, names, '**', fitsName))?.owners ?? []) {
      const entry = owned.get(name.toLowerCase()) ?? { name, files: 0 };
      owned.set(name.toLowerCase(), { ...entry, files: entry.files + 1 });
    }
  }
  const owners = [...owned.values()].sort((one, other) => other.files - one.files).map(({ name }) => name);
  return owners.filter((name) => !sameLogin(name, author)).slice(0, MAX_REVIEWERS);
}
