import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { branchFor, requireBranchName } from '../../src/agents/pr/branch-name.ts';
import { reviewersFor } from '../../src/agents/pr/codeowners.ts';

test.each([
  ['*', ['a', '.github/a/b'], []],
  ['*.js', ['a.js', 'src/a.js'], ['a.jsx', 'a.JS']],
  ['docs/*', ['docs/a.md'], ['docs/deep/a.md', 'src/docs/a.md']],
  ['apps/', ['apps/a', 'x/apps/y/a'], ['apps', 'Apps/a']],
  ['/docs/', ['docs/a', 'docs/deep/a'], ['x/docs/a']],
  ['**/logs', ['logs/a', 'x/y/logs/a', 'x/logs'], ['x/logs2/a']],
  ['/src/app', ['src/app', 'src/app/a'], ['src/apple']],
  ['/app/[id]/(group)/+page.ts', ['app/[id]/(group)/+page.ts'], ['app/i/group/+page.ts']],
  ['/my\\ docs/割引.md', ['my docs/割引.md'], ['my']],
  ['/', [], ['a']],
  ['a/**', ['a/b', 'a/b/c'], ['a']],
  ['a/**/?.md', ['a/b.md', 'a/x/y/b.md'], ['a/bc.md']],
  [`${'*a'.repeat(20)}*b`, [`${'a'.repeat(200)}b`], ['a'.repeat(200)]],
])('%s owns what it does on GitHub', (pattern, owned, others) => {
  const owns = (path: string) => reviewersFor(`${pattern} @owner`, [path], undefined).length > 0;
  expect([...owned, ...others].filter(owns)).toEqual(owned);
});

test('the last line wins, and the author and e-mail addresses are left out', () => {
  const file = '\ufeff* @all # @nobody\r\n\r\n# comment\r\n/src/\t@Author @org/team a@example.com\r\n/src/free/\r\n';
  expect(reviewersFor(file, ['README.md', 'src/a', 'src/b'], 'author')).toEqual(['org/team', 'all']);
  expect(reviewersFor(file, ['src/free/a'], 'author')).toEqual([]);
});

test('a name is owned exactly when a regular expression of the same pattern matches it', () => {
  const word = (...letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(word('a', 'b', '*', '?'), word('a', 'b'), (pattern, name) => {
      const expression = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
      return reviewersFor(`${pattern} @owner`, [name], undefined).length > 0 === expression.test(name);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

const gitAllows = (name: string) => {
  try {
    return !execFileSync('git', ['check-ref-format', `refs/heads/${name}`]).length;
  } catch {
    return false;
  }
};

test('any title gives a branch that git allows', () => {
  expect(branchFor(3, '【要望】割引を ＡＰＩ に追加!')).toBe('agentic/3-要望-割引を-api-に追加');
  expect(branchFor(3, '???')).toBe('agentic/3');
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 200, size: 'max' }), (title) => {
      requireBranchName(branchFor(1, title));
      return gitAllows(branchFor(1, title));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test.each(['', '-x', 'a b', 'a..b', 'a:b', 'a*', 'a/.b', 'a.lock', 'a/', 'a@{1}', 'HEAD'])(
  '%j is no branch',
  (name) => {
    expect(() => requireBranchName(name)).toThrow('git does not allow');
  },
);

test('a file over 3 MB names nobody, as on GitHub', () => {
  const owners = (size: number) => reviewersFor('* @all\n'.padEnd(size, '#'), ['a'], undefined);
  expect([owners(3 * 1024 * 1024), owners(3 * 1024 * 1024 + 1)]).toEqual([['all'], []]);
});
