import { writeFiles } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { TOKEN } from '../review/checkouts.ts';
import { run, setUp } from '../stage/for-tests.ts';
import { call, plan, turns } from '../stage/script.ts';
import { tinyProject } from '../stage/stage.ts';

const MB = 1024 * 1024;
/** With its young generation, Node 20's heap is then 240 MB, which puts the limits that follow it at 15 MB. */
const CAPPED = { NODE_OPTIONS: '--max-old-space-size=192 --max-semi-space-size=16' };
const PASSES = 'Review passed';

const config = (text: string) => ({ base: { '.agentic/config.json': text } });
const check = (checks: object) => ({ base: tinyProject({ checks: { test: 'true', ...checks } }) });
const change = (files: object) => ({ change: files });
const nested = (depth: number) => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
const LINE = '日本語 is wider than a byte, in memory as well\n';
const lines = (bytes: number) => LINE.repeat(bytes / Buffer.byteLength(LINE));
const lcov = (bytes: number) => ({
  test: { command: `(echo SF:a; seq -f DA:%.0f,1 9000000) | head -c ${bytes} >out`, lcov: 'out' },
});

test.each([
  ['a configuration at its limit', () => config('{"checks": {"test": "true"}}'.padEnd(256 * 1024)), PASSES],
  ['a larger one', () => config(' '.repeat(5 * MB)), 'larger than 256 KB'],
  ['a deep one', () => config(nested(50_000)), 'nested 64 levels'],
  ['a manifest at its limits', () => change({ 'package.json': nested(64).padEnd(2 * MB) }), PASSES],
  ['a larger one', () => change({ 'package.json': '{}'.padEnd(2 * MB + 1) }), 'package.json is larger than 2 MB'],
  ['a deeper one', () => change({ 'package.json': nested(50_000) }), 'package.json is nested over 64'],
  ['a diff near its limit', () => change({ a: lines(14 * MB) }), PASSES],
  ['a larger one', () => change({ a: lines(16 * MB) }), 'The diff has more than 15 MB'],
  ['one of too many lines', () => change({ a: '\n'.repeat(500_000) }), 'more than 491520 lines'],
  ['a secret deep in a larger binary', () => change({ a: `${'\0'.repeat(20 * MB - 150)} ${TOKEN}` }), 'a [secret/'],
  ['output near its limit', () => check({ test: `yes 1 passed, and so on | head -c ${14 * MB}` }), PASSES],
  ['output without end', () => check({ test: 'yes ok, and so on' }), 'killed for printing more than 15 MB'],
  ['too many findings', () => check({ lint: 'yes a:1: Bad | head -n 100001; exit 1' }), 'more than 100000 findings'],
  ['a report at its limit', () => check(lcov(15 * MB)), PASSES],
  ['a larger one', () => check(lcov(15 * MB + 1)), 'larger than 15 MB'],
])('a review in little memory: %s (%#)', async (_, make, expected) => {
  const { base = check({}).base, change: files = { a: 'new' } } = make();
  const stage = await setUp({ files: base });
  writeFiles(stage.checkout, files);
  const { stdout, stderr } = await stage.cli(['review'], { ...CAPPED, ANTHROPIC_API_KEY: '' });
  expect(stdout + stderr).toContain(expected);
});

test('a diff too long for the model fails its review with no tokens spent', async () => {
  const stage = await setUp();
  writeFiles(stage.checkout, { a: lines(5 * MB) });
  const { status, stdout } = await stage.cli(['review'], CAPPED);
  expect([status, stage.model.requests.length]).toEqual([1, 0]);
  expect(stdout).toContain('No model read the diff');
});

test('a run in little memory, with all that the agents read at or past its limit', async () => {
  const uses = [
    ['read', { path: 'most' }, '1\t日本語'],
    ['edit', { path: 'most', old_text: 'END', new_text: 'end' }, 'Edited.'],
    ['read', { path: 'README.md' }, 'larger than 4 MB'],
    ['search', { pattern: 'wide|x{2000}', path: 'README.md' }, 'There is more.'],
    ['search', { pattern: '(x{99}){99}' }, 'over 2000 times'],
    ['search', { pattern: 'x'.repeat(1001) }, '1000'],
  ];
  const tasks = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, id) => [`t${id}`, []]));
  const rules = Array.from({ length: 100_000 }, (_, index) => `/src/${index}/*.ts @nobody\n`).join('');
  const stage = await setUp({
    issue: { title: 'Add discounts', body: '<a [b](`'.repeat(65_536 / 8) },
    files: {
      ...tinyProject(),
      'README.md': 'wide '.repeat(2 * MB),
      'AGENTS.md': lines(5 * MB),
      CODEOWNERS: `most @maintainer\n${rules}`,
      most: `${lines(4 * MB - 3)}END`,
    },
    parts: {
      coordinator: ({ turn }) => plan(tasks(turn === 0 ? 13 : 1)),
      codegen: turns(...uses.map(([name, input]) => call(name, input))),
    },
  });
  for (const digit of '123') stage.github.as('reader').comment(1, digit.repeat(49_000));

  const { status, error } = await run(stage, [], CAPPED);
  expect([status, error]).toEqual(['published', undefined]);
  expect(stage.asked('issue')[0].prompt).toContain('(1 earlier comments are left out.)');
  expect(stage.asked('coordinator')).toHaveLength(2);
  const shown = stage.asked('codegen').flatMap(({ results }) => results.map(({ text }) => text));
  expect(shown).toEqual(uses.map(([, , expected]) => expect.stringContaining(expected)));
});
