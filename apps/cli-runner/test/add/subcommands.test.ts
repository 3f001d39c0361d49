import { expect, test } from 'vitest';
import { MOST_COMMANDS } from '../../src/add/explore.ts';
import { draft } from './drafting.ts';
import { ARGPARSE, ARGPARSE_PARENT, COBRA, cobraLeaf, HANDWRITTEN } from './help-texts.ts';

const onlyAtTop = (help: string) => (words: string) => (words === '--help' ? help : `Usage: p ${words}\n\n  -x  y\n`);
const listing = (words: string[], title = '') =>
  `${title}\nUsage: p <COMMAND>\n\nCommands:\n${words.map((word) => `  ${word}  Do it\n`).join('')}\nOptions:\n  -h, --help  Print help\n`;

test('cobra is asked through its help command, and shared options are written once', async () => {
  const help = (words: string) => (words === '--help' ? COBRA : cobraLeaf(words.replace('help ', '')));
  const { asked, leaves, text, line } = await draft('flock', help);
  expect(asked).toEqual(['--help', 'help count', 'help remove']);
  expect(leaves.map(({ name, readOnly, destructive }) => [name, readOnly, destructive])).toEqual([
    ['flock_count', false, undefined],
    ['flock_remove', false, true],
  ]);
  expect(text.match(/"farm"/g)).toHaveLength(1);
  expect(line({ farm: 'f', 'only-remove': true, name: 'n' }, leaves[1])).toBe('flock remove --farm f --only-remove n');
});

test("argparse's subcommands are followed, but not their aliases or a positional's choices", async () => {
  expect((await draft('mill', onlyAtTop(ARGPARSE_PARENT))).asked).toEqual(['--help', 'grind --help', 'rest --help']);
  expect((await draft('sieve', ARGPARSE)).asked).toEqual(['--help']);
});

test('a program that may ignore --help after a word is not asked, unless the user says so', async () => {
  const { asked, notes, leaves, line } = await draft('pump', HANDWRITTEN);
  expect(asked).toEqual(['--help']);
  expect(notes).toMatch(/Not asked for help.*: start, drain/);
  expect(line({ args: ['--now'] }, leaves[1])).toBe('pump drain --now');
  expect((await draft('pump', onlyAtTop(HANDWRITTEN), { follow: true })).asked).toContain('drain --help');
});

test.each([
  ["See 'pump help <command>'.", 'help start'],
  ['Run pump COMMAND --help for more.', 'start --help'],
  ['pump <command> -h  prints more', 'start -h'],
])('a help that says %j is taken at its word', async (offer, request) => {
  expect((await draft('pump', onlyAtTop(`${HANDWRITTEN}\n${offer}\n`))).asked[1]).toBe(request);
});

test('examples, aliases, topics, prose and odd words are no subcommands', async () => {
  const rest = ['Examples', 'Alias commands', 'Additional help topics'].map((title) => `${title}:\n  wipe  Gone\n`);
  const help = [listing(['go', '../x', '$(x)', 'these are all']), ...rest].join('\n');
  expect((await draft('p', onlyAtTop(help))).asked).toEqual(['--help', 'go --help']);
});

test('each word reaches the command line as it is, under a name of its own', async () => {
  const words = ['default', 'a_b', 'a-b', 'db:up'];
  const { leaves, problems } = await draft('p', onlyAtTop(listing(words)));
  expect(problems).toEqual([]);
  expect(leaves.map((leaf) => leaf.words[1])).toEqual(words);
  expect(leaves.map((leaf) => leaf.name)).toEqual(['p_default', 'p_a_b', 'p_a_b_2', 'p_db_up']);
});

test('a program that repeats its help is not followed further', async () => {
  const { asked, notes } = await draft('p', listing(['a']));
  expect(asked).toEqual(['--help', 'a --help']);
  expect(notes).toMatch(/no help of their own.*: a/);
});

test('an endless tree is cut off by depth and by count', async () => {
  const deep = await draft('p', (words) => listing(['a'], words), { depth: 2 });
  expect(deep.asked).toEqual(['--help', 'a --help', 'a a --help']);
  expect(deep.notes).toMatch(/Past a limit.*: a a a/);

  const wide = await draft('p', (words) => listing([...'abcdefghijkl'], words));
  expect(wide.asked).toHaveLength(1 + MOST_COMMANDS);
  expect(wide.notes).toContain('Left out');
  expect(wide.problems).toEqual([]);
});

test.each([
  ['bytes', `X  ${'語'.repeat(99)}`],
  ['values', '{a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p}'],
])('options with more %s than a file can hold still give a valid draft', async (_, rest) => {
  const words = Array.from({ length: 30 }, (_, at) => `w${at}`);
  const options = (word: string) => Array.from({ length: 400 }, (_, at) => `  --${word}-${at} ${rest}\n`);
  const { problems, notes } = await draft('p', (asked) =>
    asked === '--help' ? listing(words) : options(asked.split(' ')[0]).join(''),
  );
  expect(problems).toEqual([]);
  expect(notes).toContain('Past a limit');
});

test('a cobra program that runs by itself is not given the word "help", which could be its input', async () => {
  const help = COBRA.replace('Usage:', 'Usage:\n  flock [flags]');
  const { asked, leaves } = await draft('flock', onlyAtTop(help));
  expect(asked).toEqual(['--help', 'count --help', 'remove --help']);
  expect(leaves.map((leaf) => leaf.name)).toEqual(['flock', 'flock_count', 'flock_remove']);
});

test('clap is known by its notation where the line about help is reworded', async () => {
  const help = listing(['a']).replace('Print help', 'Explain\n  --home <DIR>  Where [env: P_HOME=]');
  expect((await draft('p', onlyAtTop(help))).asked).toEqual(['--help', 'a --help']);
});
