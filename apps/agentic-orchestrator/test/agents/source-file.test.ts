import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SourceFile } from '../../src/agents/codegen/source-file.ts';

const edited = (text: string, oldText: string, newText: string) =>
  new SourceFile(Buffer.from(text)).replace(oldText, newText).toString();

test('an edit keeps the BOM and the line endings', () => {
  expect(edited('\ufeffa\r\nb\r\nc\r\n', 'a\nb', 'x\n$&\ny')).toBe('\ufeffx\r\n$&\r\ny\r\nc\r\n');
  expect(edited('a\r\nb\nc\nd\n', 'c\n', 'x\ny\n')).toBe('a\r\nb\nx\ny\nd\n');
});

test('text that is missing, or there twice, is refused', () => {
  expect(() => edited('a a', 'b', '')).toThrow('does not contain');
  expect(() => edited('aaa', 'aa', '')).toThrow('more than once');
});

test('only ASCII can be added to a file that is not UTF-8', () => {
  const file = new SourceFile(Buffer.from('café = 1', 'latin1'));
  expect(file.replace('café = 1', 'café = 2')).toEqual(Buffer.from('café = 2', 'latin1'));
  expect(() => file.replace('1', '"割"')).toThrow('not UTF-8');
});

test('every byte outside an edit stays', () => {
  const bytes = fc.array(fc.constantFrom(10, 13, 97, 0x82, 0xa0, 0xe3, 0x81)).map((some) => Buffer.from(some));
  fc.assert(
    fc.property(bytes, bytes, (before, after) => {
      const around = (middle: string) => Buffer.concat([before, Buffer.from(middle), after]);
      expect(new SourceFile(around('OLD')).replace('OLD', 'NEWER')).toEqual(around('NEWER'));
    }),
    { seed: 1, numRuns: 500 },
  );
});
