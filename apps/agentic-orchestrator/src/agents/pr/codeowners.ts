import picomatch from 'picomatch';
import { sameLogin } from '../../github/people.ts';

export const CODEOWNERS_PATHS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];
/** GitHub takes no more in one pull request. */
const MAX_REVIEWERS = 15;

interface Rule {
  matches(path: string): boolean;
  owners: string[];
}

/** As in `.gitignore`, except that brackets and `!` are plain text, and `docs/*` does not reach into subfolders. */
function globsFor(pattern: string): string[] {
  const isAnchored = pattern.slice(0, -1).includes('/');
  const literal = pattern.replace(/\\(.)/g, '$1').replace(/[[\](){}!|+@^$"]/g, '\\$&');
  const glob = `${isAnchored ? '' : '**/'}${literal.replace(/^\/|\/$/g, '')}`;
  if (pattern.endsWith('/')) return [`${glob}/**/*`];
  return pattern.endsWith('/*') ? [glob] : [glob, `${glob}/**/*`];
}

function ruleIn(line: string): Rule[] {
  const [pattern, ...words] = line.replace(/(?:^|\s)#.*/, '').match(/(?:\\.|\S)+/g) ?? [];
  if (!pattern) return [];
  // An owner given by e-mail address cannot be asked through the API.
  const owners = words.filter((word) => /^@[\w-]+(?:\/[\w.-]+)?$/.test(word)).map((word) => word.slice(1));
  return [{ matches: picomatch(globsFor(pattern), { dot: true }), owners }];
}

/** The `user` and `org/team` names that own `paths`, those of most files first. The last matching line wins. */
export function reviewersFor(codeowners: string, paths: readonly string[], author: string | undefined): string[] {
  const rules = codeowners.split(/\r\n?|\n/).flatMap(ruleIn);
  const owned = new Map<string, { name: string; files: number }>();
  for (const path of paths) {
    for (const name of rules.findLast(({ matches }) => matches(path))?.owners ?? []) {
      const entry = owned.get(name.toLowerCase()) ?? { name, files: 0 };
      owned.set(name.toLowerCase(), { ...entry, files: entry.files + 1 });
    }
  }
  const owners = [...owned.values()].sort((one, other) => other.files - one.files).map(({ name }) => name);
  return owners.filter((name) => !sameLogin(name, author)).slice(0, MAX_REVIEWERS);
}
