import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LineCleaner, OutputDigest, renderDigest, renderTail } from '../../src/process/index.ts';

function chunks(content, size) {
  const bytes = Buffer.from(content);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}

function digestOf(content, chunkSize = 65_536) {
  const output = new OutputDigest();
  for (const chunk of chunks(content, chunkSize)) output.write(chunk);
  output.end();
  return output.digest;
}

const shown = (content, budget = 7500) => renderDigest(digestOf(content), budget).text;
const numbered = (count, text) => Array.from({ length: count }, (_, at) => `${text} ${at + 1}\n`).join('');

describe('short output', () => {
  test.each([
    ['plain text', 'a\n\n  b\n', 'a\n\n  b'],
    ['colours and links', '\x1b[1;31mred\x1b[0m \x1b]8;;http://x\x1b\\link\x1b]8;;\x07\x1b(B\n', 'red link'],
    ['a progress bar', '1%\r50%\r100%\r\ndone', '100%\ndone'],
    ['a spinner', '|\x1b[1G\x1b[0K/\x1b[1G\x1b[0Kadded 3\n', 'added 3'],
    ['CRLF', 'a\r\nb\r\n', 'a\nb'],
    ['names separated by NUL', 'one.txt\0two.txt\0', 'one.txt␀two.txt␀'],
    ['text in another encoding', Buffer.from('error: \x83t\x83@\x83C\x83\x8b\x82\xaa', 'latin1'), 'error: �t�@�C����'],
    ['a megabyte of progress', `${'downloading...\r'.repeat(70_000)}finished\n`, 'finished'],
  ])('%s', (_, content, text) => {
    expect(renderDigest(digestOf(content), 7500)).toEqual({ text, isWhole: true });
  });

  test('binary data is named, and text around it is kept', () => {
    const noise = Buffer.from(Array.from({ length: 3000 }, (_, at) => (at * 167) % 256));
    const text = shown(Buffer.concat([Buffer.from('before\n'), noise, Buffer.from('\nerror: it went wrong\n')]));
    expect(text).toBe('before\n[binary data]\nerror: it went wrong');
  });
});

describe('long output', () => {
  test('keeps the head, the tail, and an error with its context and place', () => {
    const text = shown(
      `${numbered(5000, 'early')}error[E0308]: mismatched types\n --> src/lib.rs:3:5\n${numbered(5000, 'late')}`,
    );
    expect(text).toMatch(/^early 1\n/);
    expect(text).toMatch(
      / to 4998 left out\]\nearly 4999\nearly 5000\nerror\[E0308\]: mismatched types\n --> src\/lib.rs:3:5\n/,
    );
    expect(text).toMatch(/\nlate 5000$/);
  });

  test.each([
    'test error_handling ... ok',
    'Compiling thiserror v1.0.0',
    'suite: 0 errors, 0 failed',
    '✓ rejects with an error',
    'ERROR retrying request',
  ])('thousands of "%s" do not hide the real failure', (noise) => {
    expect(shown(`${numbered(3000, noise)}TypeError: x is not a function\n${numbered(3000, noise)}`)).toContain(
      'TypeError: x is',
    );
  });

  test.each([
    (name) => `  ✓ throws TypeError: ${name}`,
    (name) => `ok 1 reports ERROR for ${name}`,
    (name) => `test_a.py::test_b[ValueError: ${name}] PASSED  [ 10%]`,
  ])('passing tests that are named for errors do not hide it either (%#)', (passing) => {
    const names = Array.from({ length: 3000 }, (_, at) => 'abcdefghij'.slice(at % 7) + 'z'.repeat(at % 31));
    const passes = names.map((name) => `${passing(name)}\n`).join('');
    expect(shown(`${passes}AssertionError: 1 is not 2\n${passes}`)).toContain('AssertionError: 1 is not 2');
  });

  test('keeps both values of a failed TAP assertion', () => {
    const failure = 'not ok 5 long\n  ---\n  operator: deepEqual\n  expected: |-\n    [1]\n  actual: |-\n    [2]\n';
    expect(shown(`${numbered(3000, 'ok')}${failure}${numbered(3000, 'ok')}`)).toContain(failure);
  });

  test('finds an error inside one enormous line', () => {
    const text = shown(`${'x'.repeat(500_000)} fatal: the needle ${'y'.repeat(500_000)}`);
    expect(text).toContain('fatal: the needle');
    expect(text.length).toBeLessThanOrEqual(7500);
  });

  test('the tail alone', () => {
    expect(renderTail(digestOf(numbered(9000, 'n')), 120)).toMatch(/^\[lines 1 to \d+ left out\]\n(n \d+\n)+n 9000$/);
  });
});

describe('properties', () => {
  const piece = fc.constantFrom(
    'a',
    '日本',
    '😀',
    '\n',
    '\r',
    '\r\n',
    '\x1b[31m',
    '\x1b',
    'error: e',
    ' ',
    '\0',
    'w'.repeat(3000),
  );
  const output = fc.array(piece, { maxLength: 60, size: 'max' }).map((pieces) => pieces.join(''));

  test('where the chunks are split makes no difference', () => {
    const clean = (content, size) => {
      const cleaner = new LineCleaner();
      return (
        chunks(content, size)
          .map((chunk) => cleaner.push(chunk))
          .join('') + cleaner.end()
      );
    };
    const property = fc.property(output, fc.integer({ min: 1, max: 50 }), (content, size) => {
      expect(clean(content, size)).toBe(clean(content, 1e6));
    });
    fc.assert(property, { seed: 1 });
  });

  test('any output fits any budget, as well-formed text', () => {
    const property = fc.property(
      output,
      fc.integer({ min: 1, max: 40 }),
      fc.integer({ min: 200, max: 8000 }),
      (content, repeats, budget) => {
        const { text } = renderDigest(digestOf(content.repeat(repeats), 4099), budget);
        expect(text.length).toBeLessThanOrEqual(budget);
        expect(text.isWellFormed()).toBe(true);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('every line shown stands at the number that the gaps imply', () => {
    const errorLines = fc.uniqueArray(fc.integer({ min: 1, max: 3000 }), { maxLength: 30 });
    const property = fc.property(errorLines, fc.integer({ min: 20, max: 9000 }), (errors, size) => {
      const lines = Array.from({ length: 3000 }, (_, at) =>
        errors.includes(at + 1) ? `error: ${'e'.repeat(at % 29)}` : `line ${at + 1}`,
      );
      let number = 1;
      for (const line of renderDigest(digestOf(lines.join('\n'), size), 7500).text.split('\n')) {
        const gap = /^\[lines? (\d+)(?: to (\d+))? left out\]$/.exec(line);
        expect(gap ? Number(gap[1]) : line).toBe(gap ? number : lines[number - 1]);
        number = (gap ? Number(gap[2] ?? gap[1]) : number) + 1;
      }
      expect(number).toBe(3001);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });
});
