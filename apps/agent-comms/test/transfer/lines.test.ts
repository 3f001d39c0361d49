import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filledLines, LONGEST_LINE } from '../../src/transfer/lines.ts';

async function linesOf(text) {
  const lines = [];
  for await (const line of filledLines(join(tempFolder({ file: text }), 'file'))) lines.push(line);
  return lines;
}

test('only a line feed ends a line, wherever the chunks fall', async () => {
  const line = fc.tuple(fc.constantFrom('\u2028', '\u2029', '😀', 'x'), fc.noBias(fc.nat(40_000)));
  const property = fc.asyncProperty(
    fc.array(line, { maxLength: 5 }),
    fc.constantFrom('\n', '\r\n'),
    async (shapes, end) => {
      const lines = shapes.map(([character, count]) => `"${character.repeat(count)}"`);
      expect(await linesOf(lines.join(end))).toEqual(lines.map((text, index) => [text, index + 1]));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('an endless line is cut, and the next one is read', async () => {
  const [[long], next] = await linesOf(`${'x'.repeat(2 * LONGEST_LINE)}\nnext`);
  expect(long.length).toBeGreaterThan(LONGEST_LINE);
  expect(long.length).toBeLessThan(1.1 * LONGEST_LINE);
  expect(next).toEqual(['next', 2]);
});
