import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BareRepository } from '../../src/github/bare-repository.ts';
import { changedFiles, hunkAround } from '../../src/github/diff.ts';

const LENGTH = 40;
const numbers = Array.from({ length: LENGTH }, (_, index) => index + 1);
// Lines that look like the parts of a diff must stay content.
const text = (edited) => numbers.map((n) => `${edited.includes(n) ? 'diff --git' : '@@ -1 +1 @@'} ${n}\r\n`).join('');

test('a line can take a comment exactly when it is within three of an edit', () => {
  const git = new BareRepository('main');
  const before = git.tree(undefined, { 'a b.txt': text([]) });
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: LENGTH }), { minLength: 1, maxLength: 5 }), (edited) => {
      const [file] = changedFiles(git, `${before}..${git.tree(before, { 'a b.txt': text(edited) })}`);
      expect(file).toMatchObject({ filename: 'a b.txt', additions: edited.length, deletions: edited.length });
      const near = numbers.filter((line) => edited.some((edit) => Math.abs(edit - line) <= 3));
      for (const side of ['LEFT', 'RIGHT']) {
        expect(numbers.filter((line) => hunkAround(file.patch, side, line, line))).toEqual(near);
      }
    }),
    { seed: 1, numRuns: 15 },
  );
});
