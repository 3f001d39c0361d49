import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClient } from '@troika-mcp/testkit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { held, idIn, project, sh } from './project.ts';

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const child = (at, more = {}) => ({ name: `s${at}`, description: '', ...more });
const nested = (depth) => (depth === 0 ? {} : { subcommand: [child(depth, nested(depth - 1))] });
const steps = (count) => ({ sequence: many(count, () => ({ tool: 'take', subcommand: 'default' })) });
const withOption = (option) => ({ subcommand: [child(0, { options: [{ name: 'o', type: 'int', ...option }] })] });

const take = {
  name: 'take',
  description: '',
  command: 'true',
  synchronous: true,
  subcommand: [
    {
      name: 'default',
      description: '',
      positional_args: [
        { name: 'words', type: 'array' },
        { name: 'path', type: 'string', format: 'path' },
        { name: 'input', type: 'string', stdin: true },
        { name: 'slow', type: 'string', pattern: { regex: '(a+)+', expected: 'letters' } },
      ],
    },
  ],
};

function capped(files) {
  const place = project(files);
  place.env.NODE_OPTIONS = '--max-old-space-size=96';
  return place;
}

// Each row: the limit, input of a given size, a size that works, sizes that do not, and the refusal.
const DEFINITIONS = [
  ['size', (n) => ({ description: 'x'.repeat(n) }), 2_097_000, [2_097_153], 'larger than 2097152 bytes'],
  ['values', (n) => withOption({ enum: many(n, () => 0) }), 99_980, [100_000, 1e6], 'more than 100000 values'],
  ['nesting', nested, 31, [32], 'nested 64 levels'],
  ['subcommands', (n) => ({ subcommand: many(n, child) }), 2000, [2001, 30_000], 'more than 2000 subcommands'],
  [
    'inheritance',
    (n) => ({ subcommand: [child(0, { words: many(n, () => 'w'), subcommand: many(100, child) })] }),
    19_000,
    [20_000],
    'inherit more than 8000000',
  ],
  ['a map', (n) => ({ env: Object.fromEntries(many(n, (at) => [`V${at}`, ''])) }), 9000, [99_000], 'than 100000 char'],
  ['a name', (n) => ({ subcommand: [child('_b'.repeat(n))] }), 99, [100, 200_000], 'up to 200 characters'],
  ["a parameter's name", (n) => withOption({ name: 'o'.repeat(n) }), 64, [65], 'up to 64 letters'],
  ['a sequence', steps, 100, [101, 30_000], 'at most 100 commands'],
  ['a time-out', (n) => ({ timeout_seconds: n }), 604_800, [604_801], '604800'],
  ['a delay', (n) => ({ step_delay_ms: n }), 600_000, [600_001], '600000'],
  ['faults', (n) => ({ subcommand: many(n, () => ({})) }), 0, [9900, 99_000], '"name" is missing'],
];

test.each(DEFINITIONS)('a definition and its limit on %s', async (_, make, allowed, refused, message) => {
  const file = (name, size) => [
    `tools/${name}.json`,
    JSON.stringify({ name, description: '', command: 'true', ...make(size) }),
  ];
  const files = [file('under', allowed), ...refused.map((size) => file(`over${size}`, size))];
  const { stdout, stderr, status } = await capped({ 'tools/take.json': take, ...Object.fromEntries(files) }).cli(
    'list',
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/^under/m);
  expect(stdout).not.toMatch(/^over/m);
  expect(stderr).not.toContain('under.json');
  for (const size of refused) expect(stderr).toMatch(new RegExp(`over${size}.json.*${message}`));
});

describe('a call', () => {
  const place = capped({ 'tools/take.json': take, 'tools/sh.json': sh });
  for (let link = 1; link <= 41; link++) symlinkSync(`link${link - 1}`, join(place.root, `link${link}`));
  let client: StdioClient;
  let id: string;
  beforeAll(async () => {
    client = await StdioClient.connect(place.launch(['--concurrency', '1', '--max-tools', '6']));
    id = idIn(await client.call('sh_wait', { script: 'seq 5000' }));
  });
  afterAll(() => client.kill());

  const x = (length) => 'x'.repeat(length);
  test.each([
    ['one argument', 'take', (n) => ({ words: [x(n)] }), 131_071, 131_072, 'longer than the 131071 bytes'],
    ['items', 'take', (n) => ({ words: many(n, () => 'x') }), 10_000, 10_001, 'more than 10000 items'],
    ['wrong items', 'take', (n) => ({ words: Array(n).fill(0) }), 0, 199_000, 'more than 10000 items'],
    ['the command line', 'take', (n) => ({ words: many(10_000, () => x(n)) }), 150, 151, 'past 1500000 bytes'],
    ['a path', 'take', (n) => ({ path: x(n) }), 4096, 4097, 'longer than 4096'],
    ['links', 'take', (n) => ({ path: `link${n}` }), 40, 41, 'loop of links'],
    ['a message', 'take', (n) => ({ input: x(n) }), 16_777_000, 16_777_216, 'at most 16777216 bytes'],
    ['a search', 'output', (n) => ({ id, grep: x(n) }), 500, 501, '500 characters'],
    ['a list of tools', 'status', (n) => ({ tools: x(n) }), 20_000, 20_001, 'longer than 20000'],
    ['a wait', 'await', (n) => ({ id, timeout_seconds: n }), 1800, 1801, '1800'],
    ['an awaited text', 'await', (n) => ({ id, until: x(n) }), 500, 501, '500 characters'],
    ['a query', 'find_tool', (n) => ({ query: x(n) }), 200, 201, '200 characters'],
  ])('and its limit on %s', async (_, tool, make, allowed, refused, message) => {
    const refusal = await client.call(tool, make(refused)).catch((error) => ({ text: error.message }));
    expect(refusal.text).toContain(message);
    expect(await client.call(tool, make(allowed))).toMatchObject({ isError: false });
  });

  test('cannot stall the server through a pattern', async () => {
    expect((await client.call('take', { slow: `${'a'.repeat(80)}!` })).text).toContain('takes too long');
  });

  test('is refused when the queue is full', async () => {
    const replies = await Promise.all(many(1002, () => client.call('sh_run', { script: held() })));
    expect(replies.flatMap(({ isError, text }, at) => (isError ? [[at, text]] : []))).toEqual([
      [1001, expect.stringMatching(/^QUEUE_FULL/)],
    ]);
  });
});

test('add reads a help of almost 256 KB', async () => {
  const options = many(9000, (at) => `  --option-${at} N  A count\n`).join('');
  const { root, cli } = capped({ help: `Usage: big [OPTIONS]\n\nOptions:\n${options}`, big: '#!/bin/sh\ncat help' });
  chmodSync(join(root, 'big'), 0o755);
  expect(await cli('add', './big')).toMatchObject({ status: 0 });
  expect((await cli('call', 'big', '--option-8999', '1', '--dry-run')).stdout).toBe('./big --option-8999 1\n');
});
