import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatProblem, JsonFile, lineMatcher } from '../../src/validation/index.ts';

const read = (content) => new JsonFile('f.json', Buffer.from(content));

test('a BOM, CRLF, comments and trailing commas change nothing', () => {
  expect(read('\ufeff// top\r\n{ /* in */ "a": [1, 2,],\r\n}\r\n').value).toEqual({ a: [1, 2] });
});

test.each([
  ['{\r\n  "a": 1\r\n  "b": 2\r\n}', 'f.json:3:3: Not valid JSON: comma expected. Add a comma before this.'],
  ['{"a": 1, "a": 2}', 'f.json:1:10: "a" is given twice. Remove one of them.'],
  ['{“a”: 1}', 'f.json:1:2: Not valid JSON: invalid symbol. Put names and text in straight double quotes'],
  ['', 'f.json:1:1: Not valid JSON: value expected.'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'f.json:1:1: The file is not UTF-8 text. Save it as UTF-8.'],
  ['['.repeat(100_000), 'f.json:1:64: The file is nested 64 levels deep.'],
  [' '.repeat(3e6), 'f.json:1:1: The file is larger than'],
])('a fault is named with its place (%#)', (content, message) => {
  const file = read(content);
  expect(file.value).toBeUndefined();
  expect(formatProblem(file.problems[0])).toContain(message);
});

test('plain JSON reads as JSON.parse reads it', () => {
  const property = fc.property(fc.json({ maxDepth: 4 }), (text) => {
    fc.pre(!text.includes('__proto__'));
    expect(read(text).value).toEqual(JSON.parse(text));
  });
  fc.assert(property, { seed: 1 });
});

test('a search takes text or an expression, and cannot stall', () => {
  const lines = ['Error[E1] a.b', 'warning (x', 'ok'];
  expect(lineMatcher('error[e1]', 'grep')(lines)).toEqual([0]);
  expect(lineMatcher('(x', 'grep')(lines)).toEqual([1]);
  expect(lineMatcher('^(ok|warn)', 'grep')(lines)).toEqual([1, 2]);
  expect(() => lineMatcher('(a+)+$', 'grep')([`${'a'.repeat(80)}!`])).toThrow(/takes too long/);
});
