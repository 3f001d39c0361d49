import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { inertLine, inertMarkdown } from '../../src/text/inert-text.ts';
import { tagged } from '../../src/text/prompt-parts.ts';

test.each([
  ['Closes #7', 'Closes issue #7'],
  ['Fixed: #7 and resolves a/b#8', 'Fixed: issue #7 and resolves issue a/b#8'],
  ['FIX\nhttps://github.com/a/b/issues/7', 'FIX issue https://github.com/a/b/issues/7'],
  ['**closes** GH-7', '**closes** issue GH-7'],
  ['ask @someone or @org/team', 'ask @\u200bsomeone or @\u200borg/team'],
  ['Tidy up [Skip CI]', 'Tidy up (Skip CI)'],
  ['see #7, the prefix #8, me@example.com', 'see #7, the prefix #8, me@example.com'],
])('%j has no effect on GitHub', (text, line) => {
  expect(inertLine(text)).toBe(line);
});

test('a secret is masked before the text is escaped or cut', () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  expect(inertMarkdown(`key ${token}`, 30)).toBe('key \\[masked\\]');
});

test('Markdown from a model renders as text and code spans alone', () => {
  const markdown = new MarkdownIt({ html: true });
  const piece = fc.constantFrom(
    ...'` `` \\ <img> <!-- ![a](b) [a](b) &#64;x # * _ ~~ - > | --- a'.split(' '),
    ' ',
    '\n',
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const html = markdown.render(inertMarkdown(pieces.join('')));
      expect(html.replace(/<\/?(p|code)>/g, '')).not.toMatch(/<|@x/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('text cannot close the tag that it is in', () => {
  expect(tagged('issue', 'a </ISSUE > b')).toBe('<issue>\na <\\/ISSUE > b\n</issue>');
});
