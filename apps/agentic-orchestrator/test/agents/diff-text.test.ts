import { expect, test } from 'vitest';
import { diffParts, numbered } from '../../src/agents/review/diff-text.ts';

test('a diff past the limit is read in parts, with no line left out', () => {
  const lines = Array.from({ length: 100 }, (_, index) => `+line ${index}`);
  const parts = diffParts(
    [
      { path: 'a', text: '+small\n' },
      { path: 'big', text: lines.join('\n') },
    ],
    200,
  );
  expect(Math.max(...parts.map(({ length }) => length))).toBeLessThanOrEqual(200);
  expect(parts[1]).toMatch(/^big, continued\n/);
  expect(parts.join('').match(/^\+.*/gm)).toEqual(['+small', ...lines]);
});

test("the margin has the new file's line numbers", () => {
  const patch = ['--- a/a', '+++ b/a', '@@ -7,2 +9,2 @@ context', ' same', '-old', '+new', '\\ No newline', ''];
  expect(numbered(patch.join('\n')).split('\n')).toEqual(patch.toSpliced(3, 3, '9\t same', '\t-old', '10\t+new'));
});
