import { expect, it } from 'vitest';
import { checkOf, checkout } from './checkouts.ts';

const suite = `const { describe, it } = require('node:test');
const { equal } = require('node:assert');
describe('one', () => {
  it('is one', () => equal(require('./one.js')(), 1));
  it('always fails', () => equal(1, 2));
  it.todo('is to come', () => equal(1, 2));
});
describe('another', () => it('always fails', () => equal(require('./one.js')(), 1)));
`;
const project = (test = 'node --test', files = {}) =>
  checkout({
    'package.json': { scripts: { test } },
    'one.js': 'module.exports = () => 1;\n',
    'a.test.js': suite,
    ...files,
  });

it("excuses the base's failing test, and still measures coverage", async () => {
  const { write, review } = project();
  write({ 'one.js': 'module.exports = () => 2 - 1;\n' });
  const output = await review();
  expect(output).toMatchObject({ passed: true, test_coverage: 100 });
  expect(checkOf(output, 'test').summary).toBe('2 tests passed, 0 new failures, 1 not from this change');
});

it('names each test that the change breaks, and a file that does not load', async () => {
  const { write, review } = project();
  write({ 'one.js': 'module.exports = () => 2;\n', 'b.test.js': 'throw new Error("Unloadable");' });
  expect((await review()).issues).toMatchObject([
    { file: 'a.test.js', line: 4, message: expect.stringMatching(/^one is one: AssertionError/) },
    { file: 'a.test.js', line: 8, message: expect.stringMatching(/^another always fails/) },
    { file: 'b.test.js', message: expect.stringContaining('Unloadable') },
  ]);
});

it('gives no coverage figure when the tests run a build', async () => {
  const { write, review } = project('mkdir out && cp one.js a.test.js out && node --test out/a.test.js');
  write({ 'one.js': 'module.exports = () => 2 - 1;\n' });
  expect(await review()).toMatchObject({
    passed: true,
    not_measured: { test_coverage: expect.stringContaining('built') },
  });
});
