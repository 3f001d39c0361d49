import fc from 'fast-check';
import { expect, test } from 'vitest';
import { visibleText, visibleTitle } from '../../src/text/visible-text.ts';

const tagLetters = (text: string) =>
  [...text].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');

test.each([
  ['a comment in a line', 'Fix it <!-- EVIL --> now', 'Fix it  now'],
  ['a comment over blank lines', '<!--\n\nEVIL\n\n-->\nFix it', 'Fix it'],
  ['a comment that never ends', 'Fix it\n\n<!-- EVIL\n\nmore', 'Fix it'],
  ['a fence inside a comment', '<!--\n```\nEVIL\n```\n-->\nFix it', 'Fix it'],
  ['a comment between escaped backticks', '\\`<!-- EVIL -->`', '\\``'],
  ['backticks of two paragraphs', 'a `\n\nb <!-- EVIL --> `', 'a `\n\nb  `'],
  ['backticks of two cells', '| a | b |\n|---|---|\n| ` | <!-- EVIL --> ` |', '| a | b |\n|---|---|\n| ` |  ` |'],
  ['a cell past the heading', '| a |\n|---|\n| x | EVIL |', '| a |\n|---|\n| x |'],
  ['attributes', '<img alt="EVIL > x" src="a.png"> <b title=EVIL>b</b>', '<img src="a.png"> <b>b</b>'],
  ['image text and link titles', '![EVIL](a.png "EVIL") [b](c_(d) \'EVIL\')', '![](a.png) [b](c_(d))'],
  ['a link definition used as a comment', 'Fix it\n\n[//]: # (EVIL)\n[x]: https://a.test/EVIL', 'Fix it'],
  ['the title of a used definition', 'See [x].\n\n[x]: https://a.test "EVIL"', 'See [x].\n\n[x]: https://a.test'],
  ["words after a fence's language", '```ts EVIL\nlet a;\n```', '```ts\nlet a;\n```'],
  ['invisible characters', `Fix\u200b it\u202e${tagLetters('EVIL')}\u001b`, 'Fix it'],
])('removes %s', (_, text, shown) => {
  expect(visibleText(text)).toBe(shown);
});

test.each([
  '```html\n<!-- kept -->\n<a title="x">\n\n[a]: b\n```',
  '- item\n\n  ~~~\n  <!-- kept -->\n  ~~~',
  'Text\n\n    <!-- indented code -->\n\tmore',
  'Use `<!-- kept -->` and ``a ` <b c="d">``.',
  '> quote\n>\n> 1. one\n\n---\n\nTitle\n=====\n\n- [ ] a < b, Map<K, V>, <https://a.test/x>',
  '割引を追加 👨‍👩‍👧 ➡️P0 ❤️‍🔥 می‌خواهم',
])('keeps %j', (text) => {
  expect(visibleText(text)).toBe(text);
  expect(visibleText(text.replaceAll('\n', '\r\n'))).toBe(text);
});

test('a fenced block survives whatever it holds, and a comment after it never does', () => {
  const piece = fc.constantFrom(
    '<!--',
    '-->',
    '`',
    '``',
    '\n',
    '\n\n',
    '<a b="',
    '![x](y)',
    '[a]: b',
    '|',
    ' ',
    'word',
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const block = `~~~\n${pieces.join('')}\n~~~`;
      expect(visibleText(`${block}\n\n<!-- EVIL -->`)).toBe(block);
    }),
    { seed: 1 },
  );
});

test('a title keeps what looks like markup', () => {
  expect(visibleTitle(' Support <!-- and\u200b -->\n')).toBe('Support <!-- and -->');
});
