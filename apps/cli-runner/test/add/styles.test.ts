import { expect, test } from 'vitest';
import { draft } from './drafting.ts';
import { ARGPARSE, CLAP, COMMANDER, cobraLeaf, GNU } from './help-texts.ts';

test('GNU', async () => {
  const { parameters, line, leaves, notes } = await draft('stitch', GNU);
  expect(leaves[0].description).toBe('Join the lines of each FILE that match PATTERN.');
  expect(parameters()).toEqual({
    all: { type: 'boolean' },
    output: { type: 'string', format: 'path', join: true },
    width: { type: 'integer', join: true },
    colour: { type: 'string', enum: ['always', 'never', 'auto'], join: true },
    'colour-bare': { type: 'boolean', flag: '--colour' },
    'block-size': { type: 'string', join: true },
    z: { type: 'boolean' },
    trim: { type: 'boolean' },
    'no-trim': { type: 'boolean' },
    pattern: { type: 'string', required: true },
    file: { type: 'array', format: 'path' },
  });
  expect(line({ colour: 'never', z: true, pattern: 'x', file: ['a', 'b'] })).toBe('stitch --colour=never -z x a b');
  expect(notes).toMatch(/plain text.*: PATTERN\n.*paths.*: --output, FILE\n.*numbers: --width\n.*: --colour\n/);
});

test('clap', async () => {
  const { parameters, line } = await draft('kiln', CLAP);
  expect(parameters()).toEqual({
    theme: { type: 'string', enum: ['plain', 'bold'], required: true },
    verbose: { type: 'boolean' },
    jobs: { type: 'integer' },
    tag: { type: 'array' },
    level: { type: 'string', enum: ['low', 'high'] },
    source: { type: 'string', format: 'path', required: true },
    args: { type: 'array', flag: '--' },
  });
  expect(line({ tag: ['a', 'b'], source: 's', args: ['-x'] })).toBe('kiln --tag a --tag b s -- -x');
});

test('cobra', async () => {
  expect((await draft('flock count', cobraLeaf('count'))).parameters()).toEqual({
    limit: { type: 'integer' },
    share: { type: 'number' },
    label: { type: 'array' },
    ages: { type: 'array', items: { type: 'integer' } },
    wait: { type: 'string' },
    lambs: { type: 'boolean' },
    'no-lambs': { type: 'boolean', flag: '--lambs=false' },
    dry: { type: 'string', join: true },
    'dry-bare': { type: 'boolean', flag: '--dry' },
    config: { type: 'string', format: 'path' },
    'only-count': { type: 'boolean' },
    farm: { type: 'string' },
    name: { type: 'string', required: true },
  });
});

test('argparse', async () => {
  const { parameters, line } = await draft('sieve', ARGPARSE);
  expect(parameters()).toEqual({
    mode: { type: 'string', enum: ['fine', 'coarse'] },
    rate: { type: 'number', required: true },
    wet: { type: 'boolean' },
    'no-wet': { type: 'boolean' },
    choice: { type: 'string', enum: ['sand', 'flour'], required: true },
    files: { type: 'array', format: 'path', required: true },
    skip: { type: 'array', flag: '--skip' },
    box: { type: 'array', flag: '--box' },
  });
  // Repeated, the flag would keep only its last value; put first, it would swallow the operands.
  expect(line({ skip: ['a', 'b'], choice: 'sand', files: ['f'] })).toBe('sieve sand f --skip a b');
});

test('commander', async () => {
  expect((await draft('parcel send', COMMANDER)).parameters()).toEqual({
    speed: { type: 'string', enum: ['slow', 'fast'] },
    gift: { type: 'string', join: true },
    'gift-bare': { type: 'boolean', flag: '--gift' },
    'no-receipt': { type: 'boolean' },
    'label-dir': { type: 'string', format: 'path' },
    address: { type: 'string', required: true },
    items: { type: 'array' },
    stamps: { type: 'array', flag: '--stamps' },
  });
});

test.each([
  ['CRLF and a BOM', `\ufeff${GNU.replaceAll('\n', '\r\n')}`],
  ['colours', GNU.replace(/--[a-z]+/g, '\x1b[1m$&\x1b[0m')],
  ['overstruck letters', GNU.replaceAll('a', 'a\ba')],
  ['tabs', GNU.replace(/(?<=\S) {3,}/g, '\t')],
])('help with %s reads the same', async (_, help) => {
  expect((await draft('stitch', help)).parameters()).toEqual((await draft('stitch', GNU)).parameters());
});

test.each([
  ['[-v] PATH | URL | -', { 'path-or-url': { type: 'string', format: 'path' } }],
  ['<from> [<to>]...', { from: { type: 'string', required: true }, to: { type: 'array' } }],
  ['[<a> [<b>]]', { a: { type: 'string' }, b: { type: 'string' } }],
  ['IMAGE [ARG...]', { image: { type: 'string', required: true }, args: { type: 'array' } }],
  ['add <x>\n       p drop', { args: { type: 'array' } }],
])('the usage %j', async (usage, operands) => {
  const { parameters } = await draft('p', `usage: p ${usage}\n\n  -v  say more\n`);
  expect(parameters()).toEqual({ v: { type: 'boolean' }, ...operands });
});

test('a flag keeps its spelling where its name is taken or unusable', async () => {
  const help = 'Usage: p [FILE]...\n\n  --timeout_seconds N  x\n  --args X  x\n  -name X  x\n  -#  x\n  --file F  x\n';
  const args = { 'timeout_seconds-2': 1, 'args-2': 'a', name: 'n', option: true, file: 'f', files: ['g'] };
  expect((await draft('p', help)).line(args)).toBe('p --timeout_seconds 1 --args a -name n -# --file f g');
});

test('an option right under the usage is no part of it, even one space from its description', async () => {
  const help = 'Usage: p <url>\n     --long-name <text> Send this text first\n     --quiet      Say less\n';
  expect((await draft('p', help)).parameters()).toEqual({
    'long-name': { type: 'string' },
    quiet: { type: 'boolean' },
    url: { type: 'string', required: true },
  });
});

test('a value that only the usage shows is found', async () => {
  const { parameters } = await draft('p', 'Usage: p [--tag <tag>]\n\n  --tag\n    Which tag\n');
  expect(parameters()).toEqual({ tag: { type: 'string' } });
});

test.each([
  ['<x>  Skip these (default: [])', { type: 'array' }],
  ['<x>  Give more by repeating the option', { type: 'array' }],
  ['<x>  Squeeze repeated lines', { type: 'string' }],
  ['<x>  Number of tries', { type: 'integer' }],
  ['<N>  Workers (default: auto)', { type: 'string' }],
  ['<x>  Path to the rules', { type: 'string', format: 'path' }],
  ['<x>  Read the given rule files', { type: 'string', format: 'path' }],
  ['<N>  Lines, or "unlimited"', { type: 'string' }],
  ['<x>  The mark will be repeated to fit', { type: 'string' }],
  ['<PROFILE>  Which one', { type: 'string' }],
  ['<date|age>  Since when', { type: 'string' }],
  ['<x>  Comma-separated [possible values: a, b]', { type: 'string' }],
])('the option --it %s', async (row, expected) => {
  expect((await draft('p', `Usage: p\n\n  --it ${row}\n`)).parameters()).toEqual({ it: expected });
});

test('a size stays text, since it may have a unit', async () => {
  const { parameters } = await draft('p', 'Usage: p\n\n  --max-size NUMBER  The most to fetch\n');
  expect(parameters()).toEqual({ 'max-size': { type: 'string' } });
});

test('spellings may stand in columns, and a flag may have two rows', async () => {
  const help = 'Usage: p\n\n  -c NUM  --cut=NUM  Cut it\n  --when  Show when\n  --when=KIND  Show which\n';
  expect((await draft('p', help)).parameters()).toEqual({
    cut: { type: 'integer', join: true },
    when: { type: 'string', join: true },
    'when-bare': { type: 'boolean', flag: '--when' },
  });
});
