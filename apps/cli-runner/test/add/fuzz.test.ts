import fc from 'fast-check';
import { expect, test } from 'vitest';
import { draft } from './drafting.ts';
import { ALL } from './help-texts.ts';

const numRuns = Number(process.env.FUZZ_RUNS ?? 300);
const seed = Number(process.env.FUZZ_SEED ?? 1);

const PIECES = [
  ...'- -- -a --a --no-a --args --__proto__ --working_directory [ ] < > { } ( ) | , = ... . : A a 1 _ "'.split(' '),
  ...[' ', '  ', '\t', '\n', '\n  ', '\n    ', '\0', '\b', '\x1b[', '\x1b]', '\ud800', '語', 'default', 'args', 'int'],
  ...['Usage: p ', 'Commands:\n  ', '[possible values: ', '(choices: "', '(default ', 'one of ', 'Possible values:\n'],
];
const piece = fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary', maxLength: 3 }));
const noise = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
const damaged = fc
  .tuple(fc.constantFrom(...ALL), fc.array(fc.tuple(fc.nat(900), fc.nat(8), noise), { maxLength: 25, size: 'max' }))
  .map(([help, edits]) => edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), help));
const shuffled = fc
  .array(fc.oneof(fc.constantFrom(...ALL.flatMap((help) => help.split('\n'))), noise), { maxLength: 40, size: 'max' })
  .map((lines) => lines.join('\n'));

async function expectValidOrRefused(help) {
  const result = await draft('p', help, { follow: true, depth: 2 }).catch((error) => {
    if (error.code !== 'NO_HELP') throw error;
  });
  if (!result) return;
  expect(result.problems).toEqual([]);
  expect(result.leaves.length).toBeGreaterThan(0);
  expect(result.leaves.some((leaf) => leaf.readOnly)).toBe(false);
  for (const words of result.asked) expect(words).toMatch(/^(?:[a-z][\w:.-]* )*--help$/i);
}

test('every draft validates, and only help is asked for', { timeout: 100_000 }, async () => {
  const pages = fc.array(fc.oneof(damaged, shuffled), { minLength: 3, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(pages, (texts) => expectValidOrRefused((words) => texts[words.split(' ').length - 1])),
    { seed, numRuns },
  );
});

// A pattern that backtracks without bound would never return from one of these.
test('no repeated fragment stalls the parser', { timeout: 100_000 }, async () => {
  const start = fc.constantFrom('', 'Usage: p ', '  -a ', '  --a X  ', '  --a <', 'Commands:\n  ', 'Arguments:\n  ');
  await fc.assert(
    fc.asyncProperty(start, noise, (lead, fragment) =>
      expectValidOrRefused((words) => (words === '--help' ? `${lead}${fragment.repeat(2000)}!` : '')),
    ),
    { seed, numRuns },
  );
});
