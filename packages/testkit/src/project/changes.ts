const DISCOUNT = `export function discounted(cents: number, percent: number): number {
  if (percent < 0 || percent > 100) throw new RangeError('A discount is from 0 to 100 percent.');
  return Math.round((cents * (100 - percent)) / 100);
}
`;

const DISCOUNT_TEST = `import { expect, test } from 'vitest';
import { discounted } from '../src/discount.ts';

test('rounds to whole cents', () => {
  expect(discounted(999, 10)).toBe(899);
});

test.each([-1, 101])('refuses %d percent', (percent) => {
  expect(() => discounted(100, percent)).toThrow(RangeError);
});
`;

/** Passes every check, with every line covered. */
export const discountChange: Record<string, string> = {
  'src/discount.ts': DISCOUNT,
  'test/discount.test.ts': DISCOUNT_TEST,
};

/** A first attempt at the same: it does not round, so one test fails. */
export const flawedDiscountChange: Record<string, string> = {
  ...discountChange,
  'src/discount.ts': DISCOUNT.replace(/Math\.round\((.*)\)/, '$1'),
};

/** A passing change that shares no file with one of another name. The name is that of its function. */
export function independentChange(name: string): Record<string, string> {
  return {
    [`src/${name}.ts`]: `export function ${name}(cents: number): number {\n  return cents + 100;\n}\n`,
    [`test/${name}.test.ts`]: `import { expect, test } from 'vitest';
import { ${name} } from '../src/${name}.ts';

test('adds its fee', () => {
  expect(${name}(250)).toBe(350);
});
`,
  };
}
