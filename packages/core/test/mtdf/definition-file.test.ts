import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TOOL_NAME } from '../../src/mcp/index.ts';
import { argumentSchema, linkToolset, readDefinition, toolName } from '../../src/mtdf/index.ts';
import { formatProblem } from '../../src/validation/index.ts';
import { read } from './definitions.ts';

const commands = (fields) => Object.fromEntries(read(fields).leaves.map((leaf) => [leaf.name, leaf.words.join(' ')]));
const messages = (file) => file.problems.map(formatProblem).join('\n');
const sub = (...names) => names.map((name) => ({ name }));

describe('names and words', () => {
  test.each([
    [{ command: 'npx  tool' }, { tool: 'npx tool' }],
    [{ name: 'gh', command: 'gh', subcommand: sub('pr_create') }, { gh_pr_create: 'gh pr create' }],
    [
      { name: 'gradlew', command: './gradlew', subcommand: sub('assembleDebug') },
      { gradlew_assemble_debug: './gradlew assembleDebug' },
    ],
    [{ name: 'cargo_clippy', command: 'cargo', subcommand: sub('default') }, { cargo_clippy: 'cargo clippy' }],
    [
      { name: 'cargo_x', command: 'cargo', subcommand: sub('default', 'y') },
      { cargo_x: 'cargo', cargo_x_y: 'cargo y' },
    ],
    [
      { name: 'cargo_nextest', command: 'cargo', subcommand: [{ name: 'nextest', subcommand: sub('run') }] },
      { cargo_nextest_run: 'cargo nextest run' },
    ],
    [{ name: 'file-tools', command: '/bin/sh', subcommand: sub('ls') }, { file_tools_ls: 'ls' }],
    [{ command: '/bin/sh', subcommand: [{ name: 'run', words: ['-c'] }] }, { tool_run: '/bin/sh -c' }],
    [{ name: '7z', command: '7z' }, { run_7z: '7z' }],
    [
      { subcommand: [{ name: 'off', enabled: false, subcommand: sub('deep') }, { name: 'on' }] },
      { tool_on: 'tool on' },
    ],
    [{ enabled: false }, {}],
  ])('%j', (fields, expected) => expect(commands(fields)).toEqual(expected));

  test('a long name is shortened the same way every time', () => {
    expect(toolName('gradlew', ['compileDebugAndroidTestSources'])).toBe('gradlew_compile_debug_android_tes_331a86');
  });
});

test('a setting comes from the leaf, else its ancestors, else the tool', () => {
  const { leaves } = read({
    timeout_seconds: 9,
    force_synchronous: true,
    hints: { default: 'general', custom: { b: 'special' } },
    subcommand: [
      { name: 'a' },
      { name: 'group', timeout_seconds: 0, read_only: true, subcommand: [{ name: 'b', synchronous: false }] },
    ],
  });
  expect(leaves).toMatchObject([
    { timeoutSeconds: 9, synchronous: true, hint: 'general', readOnly: false, destructive: undefined },
    { timeoutSeconds: 0, synchronous: false, hint: 'special', readOnly: true, destructive: false },
  ]);
});

describe('problems', () => {
  const withOption = (option) => ({ subcommand: [{ name: 's', options: [{ name: 'o', type: 'string', ...option }] }] });
  test.each([
    [withOption({ fromat: 'path' }), 'tool.json:13:11: Unknown key "fromat". Did you mean "format"?'],
    [withOption({ format: 'Path' }), '"format" cannot be "Path". Did you mean "path"?'],
    [withOption({ type: 'str' }), '"type" cannot be "str". Did you mean "string"?'],
    [withOption({ required: 'yes' }), '"required" cannot be "yes". Write true or false, without quotes.'],
    [withOption({ default: 3 }), 'The default of "o" is not a value that it takes.'],
    [withOption({ enum: ['a'], default: 'b' }), 'The default of "o"'],
    [withOption({ file_arg: true }), 'Add "file_flag".'],
    [withOption({ pattern: { regex: '(', expected: 'x' } }), 'is no regular expression'],
    [{ command: undefined }, 'tool.json:1:1: "command" is missing.'],
    [{ subcommands: [] }, 'Did you mean "subcommand"?'],
    [{ name: '日本語' }, 'No tool name can be made of "日本語".'],
    [{ env: { 'A B': '' } }, 'A variable name has letters'],
    [{ synchronous: true, force_synchronous: false }, 'contradicts'],
    [{ tool_type: 'livelog', livelog: {} }, 'Tools of type "livelog" are unsupported.'],
  ])('%j', (fields, message) => {
    const file = read(fields);
    expect(messages(file)).toContain(message);
    expect(file.leaves).toEqual([]);
  });

  test("Ahma's built-in files and idle keys are no problem", () => {
    expect(read({ name: 'await', anything: 1 }, 'await.json')).toMatchObject({ leaves: [], problems: [] });
    expect(
      read({ timeout_seconds: null, input_schema: {}, monitor_level: 'x', ...withOption({ positional: true }) }).leaves,
    ).toHaveLength(1);
  });

  test('any damage gives usable tools or a problem, never a crash', () => {
    const valid = JSON.stringify({
      name: 't',
      description: '',
      command: 'c',
      hints: {},
      subcommand: [{ name: 's', description: '', options: [{ name: 'o', type: 'array', items: {}, default: [] }] }],
    });
    const tokens = valid.match(/"[^"]*"|./g);
    const property = fc.property(
      fc.nat(tokens.length - 1),
      fc.oneof(fc.json({ maxDepth: 1 }), fc.constantFrom('', ...tokens)),
      (at, token) => {
        const { leaves, problems } = readDefinition('t.json', Buffer.from(tokens.with(at, token).join('')));
        expect(leaves.length > 0).toBe(problems.length === 0);
        for (const leaf of leaves)
          expect([leaf.name, argumentSchema(leaf, 1).type]).toEqual([expect.stringMatching(TOOL_NAME), 'object']);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 600 });
  });
});

describe('files together', () => {
  const sequence = (name, ...targets) => ({
    name,
    sequence: targets.map((subcommand) => ({ tool: 'tool', subcommand })),
  });

  test('of two tools with one name the first serves, and both files are named', () => {
    const files = [
      read({ command: 'first' }, 'a.json'),
      read({ command: 'second' }, 'b.json'),
      read({ name: 'status' }, 'c.json'),
    ];
    expect([...linkToolset(files, ['status']).values()].map((leaf) => leaf.words)).toEqual([['first']]);
    expect(messages(files[1])).toContain('The tool "tool" is defined in both a.json and b.json.');
    expect(messages(files[2])).toContain('"status" is built in');
  });

  test.each([
    [[sequence('a', 'b'), sequence('b', 'plain', 'a')], 'The sequence has a cycle: tool_a -> tool_b -> tool_a.'],
    [[sequence('a', 'plian')], 'Did you mean "tool_plain"?'],
    [[{ ...sequence('a', 'plain'), read_only: true }], '"tool_plain" is not read-only.'],
    [
      [{ name: 'a', sequence: [{ tool: 'tool', subcommand: 'plain', args: { x: 1 } }] }],
      'tool_plain has no argument "x".',
    ],
    [[sequence('a', ...Array(101).fill('plain'))], 'at most 100 commands'],
  ])('a faulty sequence is not served (%#)', (sequences, message) => {
    const file = read({ subcommand: [...sequences, { name: 'plain' }] });
    expect([...linkToolset([file]).keys()]).toEqual(['tool_plain']);
    expect(messages(file)).toContain(message);
  });

  test('a sequence with a destructive step is destructive', () => {
    const file = read({
      subcommand: [sequence('outer', 'inner'), sequence('inner', 'wipe'), { name: 'wipe', destructive: true }],
    });
    expect(linkToolset([file]).get('tool_outer').destructive).toBe(true);
  });
});
