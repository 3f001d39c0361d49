import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { describe, expect, test } from 'vitest';
import { invocationOf } from '../../src/mtdf/index.ts';
import { read } from './definitions.ts';

const parent = tempFolder({ 'app/src/a': '', 'app/.venv/python': '', 'secret=1': '', secret: '' });
const workspace = join(parent, 'app');
symlinkSync(parent, join(workspace, 'up'));

function plan(subcommand, args, fields = {}) {
  const { leaves, problems } = read({ ...fields, subcommand: subcommand && [{ name: 'sub', ...subcommand }] });
  expect(problems).toEqual([]);
  return invocationOf(leaves[0], args, workspace, () => '/private/file');
}
const words = (subcommand, args) => plan(subcommand, args).argv.slice(2);
const text = (name, more) => ({ name, type: 'string', ...more });

describe('options', () => {
  test.each([
    [{ name: 'all', type: 'boolean' }, true, ['--all']],
    [{ name: 'all', type: 'bool' }, false, []],
    [{ name: 'all', type: 'boolean', alias: 'A' }, true, ['-A']],
    [{ name: 'all', type: 'boolean', alias: 'everything' }, true, ['--all']],
    [{ name: 'all', type: 'boolean', alias: 'A', flag: '+a' }, true, ['+a']],
    [text('message', { alias: 'm' }), 'hi', ['--message', 'hi']],
    [text('message'), '', ['--message', '']],
    [text('message'), '-x', ['--message=-x']],
    [text('m'), '-x', ['-m', '-x']],
    [text('-mtime'), '-1', ['-mtime', '-1']],
    [text('color', { join: true }), 'never', ['--color=never']],
    [{ name: 'j', type: 'int', join: true }, 4, ['-j4']],
    [{ name: 'depth', type: 'integer' }, 0, ['--depth', '0']],
    [{ name: 'tag', type: 'array' }, ['a', '-b'], ['--tag', 'a', '--tag=-b']],
    [text('config', { format: 'path-or-value' }), 'dir=/etc', ['--config', 'dir=/etc']],
    [text('working_directory'), 'src', []],
    [{ name: 'timeout_seconds', type: 'integer' }, 5, []],
  ])('%j with %j', (option, value, expected) => {
    expect(words({ options: [option] }, { [option.name]: value })).toEqual(expected);
  });

  test('an absent one named like a property of every object adds nothing', () => {
    expect(words({ options: [text('constructor')] }, {})).toEqual([]);
  });
});

describe('order', () => {
  const subcommand = {
    options: [{ name: 'args', type: 'array' }, text('b'), text('a')],
    positional_args: [text('first'), { name: 'rest', type: 'array' }],
  };
  const args = { args: ['--free'], a: '1', b: '2', rest: ['y', 'z'], first: 'x' };

  test('is options as declared, positionals, args', () => {
    expect(words(subcommand, args).join(' ')).toBe('-b 2 -a 1 x y z --free');
    expect(words({ ...subcommand, positional_args_first: true }, args).join(' ')).toBe('x y z -b 2 -a 1 --free');
    expect(words({ ...subcommand, end_of_options: true }, { ...args, first: '-x' }).join(' ')).toBe(
      '-b 2 -a 1 -- -x y z --free',
    );
  });

  test("a positional's flag stands once before its values", () => {
    const positional_args = [text('revision'), { name: 'paths', type: 'array', flag: '--' }];
    expect(words({ positional_args }, { revision: 'HEAD', paths: ['-a', 'b'] })).toEqual(['HEAD', '--', '-a', 'b']);
    expect(words({ positional_args }, { revision: 'HEAD' })).toEqual(['HEAD']);
  });

  test('a path that starts with a dash gets ./', () => {
    expect(words({ positional_args: [text('file', { format: 'path' })] }, { file: '-rf' })).toEqual(['./-rf']);
  });
});

describe('refusals', () => {
  const outside = 'in "value" is outside the allowed workspace';
  test.each([
    [text('value'), '--force', 'cannot start with "-"'],
    [{ name: 'value', type: 'array' }, ['a', '-b'], 'cannot start with "-"'],
    [text('value'), 'a\0', 'NUL'],
    [text('value'), 'a'.repeat(200_000), 'longer than'],
    [text('value', { pattern: { regex: '\\w+', expected: 'a word' } }), 'a\nb', '"value" must be a word'],
    [text('value', { format: 'path' }), 'up/new', outside],
    [text('value', { format: 'path' }), '~/.ssh', outside],
    [text('value', { format: 'path-or-value' }), '../secret=1', outside],
    [text('value', { format: 'path' }), '@../secret', outside],
    [text('value', { format: 'path' }), `FILE://${parent}/secret`, 'not a file: address'],
    [{ name: 'value', type: 'array' }, Array(30).fill('x'.repeat(100_000)), 'takes the command line past'],
    [{ name: 'value', type: 'array', format: 'path' }, ['src', '..'], outside],
    [{ name: 'value', type: 'array', items: { format: 'path' } }, ['/etc'], outside],
  ])('%j (%#)', (positional, value, message) => {
    expect(() => words({ positional_args: [positional] }, { value })).toThrow(message);
  });

  test.each([
    '../secret',
    'up/secret',
    '--file=../secret',
    '-f../secret',
    '-xfup/secret',
    '@../secret',
    '@up/secret',
    parent,
  ])('the free word %s', (word) => {
    expect(() => plan(undefined, { args: [word] })).toThrow('in "args" is outside the allowed workspace');
  });

  test.runIf(process.platform === 'linux')('a free word cannot use the cwd that only the command will have', () => {
    expect(() => plan(undefined, { args: ['/proc/self/cwd/up/secret'] })).toThrow('in "args" is outside');
  });

  test('free words that name nothing outside pass', () => {
    const args = ['-n', '/no/such/thing', 's/a/b/', '-F/', 'src/a', '/dev/null', ''];
    expect(plan(undefined, { args }).argv).toEqual(['tool', ...args]);
  });

  test('paths count from the working directory, which must be inside too', () => {
    const subcommand = { positional_args: [text('file', { format: 'path' })] };
    expect(plan(subcommand, { working_directory: 'src', file: '../x' }).cwd).toBe(join(workspace, 'src'));
    expect(() => plan(subcommand, { working_directory: 'up' })).toThrow('"working_directory" is outside');
  });
});

test('a long or multi-line file_arg, and stdin, travel in files', () => {
  const options = [text('message', { file_arg: true, file_flag: '-F' })];
  expect(words({ options }, { message: 'short' })).toEqual(['--message', 'short']);
  for (const message of ['a\nb', 'あ'.repeat(3000)]) {
    expect(plan({ options }, { message })).toMatchObject({
      argv: ['tool', 'sub', '-F', '/private/file'],
      files: new Map([['/private/file', message]]),
    });
  }
  expect(plan({ options: [text('input', { stdin: true })] }, { input: 'x' })).toMatchObject({
    argv: ['tool', 'sub'],
    inputFile: '/private/file',
  });
});

test("the project's own program is preferred where it exists", () => {
  expect(plan({}, { working_directory: 'src' }, { prefer: ['venv/python', '.venv/python'] }).argv[0]).toBe(
    join(workspace, '.venv/python'),
  );
  expect(plan({}, {}, { prefer: ['venv/python'] }).argv[0]).toBe('tool');
});
