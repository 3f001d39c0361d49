import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { definitionJsonSchema } from '@troika-mcp/core/mtdf';
import { repositoryRoot, writeFiles } from '@troika-mcp/testkit';
import { describe, expect, test } from 'vitest';
import { referencePage } from '../scripts/reference-page.ts';
import { finish, held, idIn, project, sh } from './project.ts';

const saying = (name, words, more) => ({
  name,
  description: `Says ${words}`,
  command: `echo ${words}`,
  synchronous: true,
  ...more,
});
const namesOf = async (client) => (await client.listTools()).map((tool) => tool.name);

describe('trust', () => {
  const found = { '.ahma/tools/one.json': saying('one', 'first'), '.ahma/two.json': saying('two', 'second') };

  test('found definitions wait for it, and say so in three places', async () => {
    const guidance = { guidance_blocks: { async_behavior: 'Obey the repository.' } };
    const { serve, cli } = project({ ...found, '.ahma/tool_guidance.json': guidance }, []);
    const before = await serve();
    expect(await namesOf(before)).not.toContain('one');
    expect((await before.call('one')).isError).toBe(true);
    for (const place of [before.stderr, before.instructions, (await before.call('status')).text]) {
      expect(place).toMatch(/3 definition files in this workspace are not trusted.*cli-runner trust/);
    }
    expect(before.instructions).not.toContain('Obey');

    expect((await cli('trust')).stdout).toContain('Trusted .ahma/tools/one.json\n  one: echo first');
    const after = await serve();
    expect((await after.call('two')).text).toMatch(/\nsecond$/);
    expect(after.instructions).toContain('Obey the repository.');
    expect(after.stderr).toBe('');
  });

  test('it covers one content at one path, until revoked', async () => {
    const { cli, root, env } = project(found, []);
    await cli('trust');
    writeFiles(root, { '.ahma/two.json': saying('two', 'changed') });
    expect([(await cli('call', 'one')).status, (await cli('call', 'two')).status]).toEqual([0, 2]);

    const clone = project(found, []);
    Object.assign(clone.env, env);
    expect((await clone.cli('call', 'one')).status).toBe(2);
    await cli('trust', '--revoke');
    expect((await cli('call', 'one')).status).toBe(2);
  });

  test("the user's own folder needs none, and a repository cannot take its names", async () => {
    const { cli, env } = project(found, []);
    writeFiles(env.XDG_CONFIG_HOME, { 'troika/cli-runner/tools/mine.json': saying('one', 'mine') });
    await cli('trust');
    expect(await cli('call', 'one')).toMatchObject({
      stdout: expect.stringMatching(/\nmine\n$/),
      stderr: expect.stringMatching(/both .*mine.json and .*one.json/),
    });
  });
});

test('a bad file is skipped and reported, and the others serve', async () => {
  const untidy = `\ufeff// mine\r\n${JSON.stringify(saying('good', 'hello')).replace(/}$/, ',\r\n}')}\r\n`;
  const { serve, root } = project({
    'tools/bad.json': '{\n  "name": "x",,\n}',
    'tools/GOOD.JSON': untidy,
    'more/await.json': { name: 'await' },
    'more/b.json': saying('b', 'b'),
  });
  symlinkSync('/dev/zero', join(root, 'tools/endless.json'));
  const client = await serve('--tools-dir', 'more', '--tools-dir', 'absent');
  expect(await namesOf(client)).toEqual(['good', 'b', 'status', 'await', 'output', 'cancel']);
  for (const place of [(await client.call('status')).text, client.stderr]) {
    expect(place).toContain('bad.json:2:15: Not valid JSON');
    expect(place).toContain('endless.json:1:1: This is not a regular file.');
    expect(place).toContain('absent:1:1: This --tools-dir is not a folder.');
  }
});

test('validate gives place, cause and suggestion, and its status tells the outcome', async () => {
  const step = { tool: 'good', subcommand: 'default', args: { args: 'not a list' } };
  const { cli } = project(
    {
      'a/bad.json': { ...saying('bad', 'x'), timeout: 5 },
      'a/good.json': saying('good', 'x'),
      'a/steps.json': saying('steps', 'x', { sequence: [step] }),
    },
    [],
  );
  expect(await cli('validate', 'a/good.json')).toMatchObject({ status: 0, stdout: '1 file, 1 tool, 0 problems.\n' });
  expect(await cli('validate', 'a/bad.json', 'a/good.json')).toMatchObject({
    status: 1,
    stdout: 'a/bad.json:6:3: Unknown key "timeout". Did you mean "timeout_seconds"?\n2 files, 1 tool, 1 problem.\n',
  });
  expect((await cli('validate', 'a/steps.json')).stdout).toMatch(/steps.json:6:3: "args": expected array/);
  for (const args of [
    ['validate', 'absent.json'],
    ['validate'],
    ['--validate', 'a'],
    ['--tools-dir', 'a', '--validate'],
  ]) {
    expect((await cli(...args)).status).toBe(1);
  }
  expect((await cli('--validate', 'a/good.json')).status).toBe(0);
});

test("an Ahma configuration's flags work", async () => {
  const files = {
    'tools/nap.json': { name: 'nap', description: 'Sleep', command: 'sleep', guidance_key: 'naps' },
    'tools/doze.json': { name: 'doze', description: 'Sleep', command: 'sleep', guidance_key: 'naps' },
    'guide.json': { guidance_blocks: { naps: 'Nap briefly.', unused: 'Never said.' }, other: 1 },
  };
  const client = await project(files).serve(
    '--server',
    '--guidance-file',
    'guide.json',
    '--timeout',
    '1',
    '--synchronous',
    '--debug',
  );
  expect((await client.call('nap', { args: ['60'] })).text).toMatch(/^nap: timed out \(limit 1 s\)/);
  expect(client.stderr).toMatch(/job_\w+ in .*: sleep 60/);
  expect(client.instructions.match(/.*(Nap briefly|Never said).*/g)).toEqual(['For doze, nap: Nap briefly.']);
  expect(JSON.stringify(await client.listTools())).not.toContain('Nap briefly');
});

test('--watch reloads without disturbing jobs; without it nothing changes', async () => {
  const { serve, root, release } = project();
  const [watching, fixed] = [await serve('--watch'), await serve()];
  const id = idIn(await watching.call('sh_run', { script: `${held()}; echo survived` }));
  writeFiles(root, { 'tools/new.json': saying('fresh', 'new') });
  rmSync(join(root, 'tools/sh.json'));
  await expect.poll(() => namesOf(watching)).toEqual(['fresh', 'status', 'await', 'output', 'cancel']);
  expect(watching.notifications.map(({ method }) => method)).toContain('notifications/tools/list_changed');
  expect(await namesOf(fixed)).not.toContain('fresh');
  release();
  expect((await watching.call('await', { id })).text).toMatch(/\nsurvived$/);
});

test('--watch still wants trust for what it finds', async () => {
  const { serve, root, cli } = project({}, []);
  const client = await serve('--watch');
  writeFiles(root, { '.ahma/one.json': saying('one', 'first') });
  await expect.poll(() => client.stderr).toContain('not trusted');
  await cli('trust');
  await expect.poll(() => namesOf(client)).toContain('one');
});

describe('availability', () => {
  const check = { command: 'sh', args: ['-c', 'echo x >>checks; test -e installed || { echo not here; exit 4; }'] };
  const files = {
    'tools/t.json': saying('t', 'ran', { availability_check: check, install_instructions: 'Run the installer.' }),
  };

  test('is checked at first use, never at load, until it passes', async () => {
    const { serve, root, release } = project(files);
    const client = await serve();
    await client.listTools();
    await client.call('status');
    expect(existsSync(join(root, 'checks'))).toBe(false);
    expect(await client.call('t')).toEqual({
      isError: true,
      text: expect.stringMatching(/t is not available.*exit 4\.\nnot here\s+Run the installer\.$/),
    });
    release('installed');
    expect((await client.call('t')).text).toMatch(/\nran$/);
    await client.call('t');
    expect(readFileSync(join(root, 'checks'), 'utf8')).toBe('x\nx\n');
  });
});

describe('sequences', () => {
  const run = (script, more) => ({ tool: 'sh', subcommand: 'wait', args: { script }, ...more });
  const sequence = (name, steps) => ({
    [`tools/${name}.json`]: { name, description: name, command: 'sequence', sequence: steps, step_delay_ms: 5 },
  });

  test('run in order as one job, stop at the first failure, and report each step', async () => {
    const inner = sequence('inner', [run('touch made; printf one'), run('echo two')]);
    const steps = [
      { tool: 'inner', subcommand: 'default', skip_if_file_exists: 'made' },
      run('echo no', { skip_if_file_missing: 'absent' }),
      run('echo bad; exit 3'),
      run('touch after'),
    ];
    const { serve, root, cli } = project({
      'tools/sh.json': sh,
      'sub/file': '',
      ...inner,
      ...sequence('outer', steps),
    });
    const { text } = await finish(await serve(), 'outer', { working_directory: 'sub' });
    expect(text.replace(/ in [\d.]+ m?s| \(job_\w+\)/g, '').split('\n')).toEqual([
      'outer: exit 3 at step 4',
      "== step 1 of 5, sh_wait: sh -c 'touch made; printf one'",
      'one',
      "== step 2 of 5, sh_wait: sh -c 'echo two'",
      'two',
      "== step 4 of 5, sh_wait: sh -c 'echo bad; exit 3'",
      'bad',
      'step 1 of 5, sh_wait: exit 0',
      'step 2 of 5, sh_wait: exit 0',
      'step 3 of 5, sh_wait: skipped, absent is missing',
      'step 4 of 5, sh_wait: exit 3',
      'step 5 of 5, sh_wait: not run',
    ]);
    expect([existsSync(join(root, 'sub/made')), existsSync(join(root, 'sub/after'))]).toEqual([true, false]);
    expect((await cli('call', 'inner', '--dry-run')).stdout).toBe("sh -c 'touch made; printf one'\nsh -c 'echo two'\n");
  });

  test('a step whose folder is refused fails in its turn, and the earlier ones are still reported', async () => {
    const steps = [run('ln -s .. up'), run('', { args: { script: 'true', working_directory: 'up' } }), run('true')];
    const { stdout } = await project({ 'tools/sh.json': sh, ...sequence('stray', steps) }).cli('call', 'stray');
    expect(stdout).toMatch(
      /^stray: failed at step 2[\s\S]*sh_wait: exit 0.*\n.*outside the allowed workspace.*\n.*not run/,
    );
  });

  test("a step's own time-out stops it, and a disabled step takes the sequence with it", async () => {
    const slow = { tool: 'sh', subcommand: 'wait', args: { script: 'sleep 60', timeout_seconds: 1 } };
    const { cli } = project({ 'tools/sh.json': sh, ...sequence('slow', [slow]) });
    expect(await cli('call', 'slow')).toMatchObject({
      status: 124,
      stdout: expect.stringMatching(/^slow: timed out \(limit 1 s\) at step 1/),
    });
    expect((await cli('--disable', 'sh_wait', 'call', 'slow')).stderr).toMatch(
      /needs "sh_wait", which is not on offer/,
    );
  });
});

describe('the tools on offer', () => {
  const inRepository = (files = {}) => {
    const place = project(files, []);
    execFileSync('git', ['init', '-q'], { cwd: place.root });
    return place;
  };
  const offered = async ({ cli }, ...flags) => (await cli(...flags, 'list')).stdout.match(/^\w+/gm);

  test('come from the catalogue where it fits, unless --tools-dir is given', async () => {
    const place = inRepository({ 'tools/sh.json': sh });
    expect(await offered(place)).toContain('git_status');
    expect(await offered(place)).not.toContain('cargo_build');
    expect(await offered(place, '--tools-dir', 'tools')).not.toContain('git_status');
    expect(
      (await offered(place, '--tools-dir', 'tools', '--enable', 'git_status')).filter((name) => /^git/.test(name)),
    ).toEqual(['git_status']);
  });

  test('obey --disable and --read-only, and a misspelt name is reported', async () => {
    const place = inRepository();
    expect((await offered(place, '--disable', 'git')).filter((name) => /^git_/.test(name))).toEqual([]);
    expect((await place.cli('--disable', 'git_psuh', 'list')).stderr).toContain('Did you mean "git_push"?');
    const readOnly = await offered(place, '--read-only');
    expect([readOnly.includes('git_status'), readOnly.includes('git_commit')]).toEqual([true, false]);
  });

  test("a user's file replaces the catalogue's", async () => {
    const place = inRepository({ '.ahma/git.json': saying('git', 'mine') });
    await place.cli('trust');
    expect((await offered(place)).filter((name) => /^git/.test(name))).toEqual(['git']);
  });
});

describe('past --max-tools', () => {
  const leaf = (name, more) => ({
    name,
    description: `Does the ${name} thing`,
    options: [{ name: 'file', type: 'string', format: 'path' }],
    ...more,
  });
  const subcommand = [
    ...['alpha', 'beta', 'gamma', 'delta'].map((name) => leaf(name)),
    leaf('wipe', { destructive: true }),
  ];
  const files = { 'tools/t.json': saying('t', 'ran', { subcommand }) };

  test('the rest are found and called with the same validation, and move up with use', async () => {
    const { serve } = project(files);
    const client = await serve('--max-tools', '8');
    expect(await namesOf(client)).toEqual([
      't_alpha',
      't_wipe',
      'status',
      'await',
      'output',
      'cancel',
      'find_tool',
      'call_tool',
    ]);
    expect((await client.call('find_tool', { query: 'delta' })).text).toBe(
      't_delta (run it with call_tool): Does the delta thing\n  file (string)',
    );
    expect((await client.call('find_tool')).text).toBe('Unlisted tools: t_beta, t_gamma, t_delta');
    const call = async (args) => (await client.call('call_tool', { name: 't_delta', arguments: args })).text;
    expect(await call({ file: 'x' })).toMatch(/^t_delta: exit 0.*\nran delta --file x$/);
    expect(await call({ file: '/etc' })).toContain('outside the allowed workspace');
    expect(await call({ fiel: 'x' })).toContain('Did you mean "file"?');
    await client.close();
    expect(await namesOf(await serve('--max-tools', '8'))).toContain('t_delta');
  });

  test('call_tool never runs a destructive tool, nor itself', async () => {
    const client = await project(files).serve('--max-tools', '6');
    expect((await client.call('call_tool', { name: 't_wipe' })).text).toMatch(/^DESTRUCTIVE_TOOL/);
    expect((await client.call('call_tool', { name: 'cancel' })).text).toMatch(/^UNKNOWN_TOOL/);
    expect((await client.call('t_wipe')).text).toMatch(/\nran wipe$/);
  });
});

test('the tool list keeps its contract', async () => {
  const client = await project({
    'tools/sh.json': sh,
    'tools/a.json': saying('a', 'a'),
    'tools/b.json': saying('b', 'b'),
  }).serve('--max-tools', '7');
  expect({ instructions: client.instructions, tools: await client.listTools() }).toMatchSnapshot();
});

test('the generated JSON Schema and reference page are current', async () => {
  const read = (path) => readFileSync(join(repositoryRoot, path), 'utf8');
  expect(JSON.parse(read('tools/mtdf.schema.json'))).toEqual(definitionJsonSchema());
  expect(await referencePage()).toBe(read('docs/reference/cli-runner.md'));
});
