import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasMoreItems } from '../../src/validation/index.ts';

const itemsIn = (value) =>
  typeof value === 'object' && value !== null
    ? Object.values(value).reduce((sum, item) => sum + itemsIn(item), Math.max(1, Object.keys(value).length))
    : 0;

test('items are counted as parsing would find them, whatever the texts hold', () => {
  const property = fc.property(fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\,[{a') }), (value) => {
    const json = JSON.stringify(value);
    const items = itemsIn(value);
    expect([hasMoreItems(json, items - 1), hasMoreItems(json, items)]).toEqual([true, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
