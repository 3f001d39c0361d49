import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { findSandbox } from '@troika-mcp/core/sandbox';
import { builtServer, runCli, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { HANDWRITTEN } from './help-texts.ts';

const server = builtServer('cli-runner');
const hasSandbox = await findSandbox().then(Boolean, () => false);

const GREETER = `#!${process.execPath}
const { program } = require(${JSON.stringify(createRequire(import.meta.url).resolve('commander'))});
program.name('greet');
program.command('say').description('Say hello').argument('<who>').option('--times <n>', 'how often')
  .option('--log <file>', 'keep a copy').action((who, { times }) => console.log(\`hello \${who};\`.repeat(times)));
program.parse();
`;
const script = (body: string) => `#!/bin/sh\n${body}\n`;

function project(program = GREETER, files = {}) {
  const cwd = tempFolder({ greet: program, ...files });
  chmodSync(join(cwd, 'greet'), 0o755);
  const env = { XDG_CONFIG_HOME: tempFolder() };
  const cli = (...args: string[]) => runCli({ args: [server, ...args], cwd, env });
  return { cwd, env, cli, read: (path: string) => readFileSync(join(cwd, path), 'utf8') };
}

test('a drafted tool serves at once, typed and kept to the workspace', async () => {
  const { cwd, cli, read } = project();
  expect((await cli('add', './greet')).stdout).toContain('1 tool: greet_say');
  const schema = JSON.parse(read('.ahma/tools/greet.json')).$schema;
  expect(JSON.parse(read(join('.ahma/tools', schema))).title).toBe('MTDF tool definition');

  const client = await StdioClient.connect({ args: [server, '--synchronous'], cwd });
  onTestFinished(() => client.close());
  expect((await client.call('greet_say', { who: 'a b', times: 2 })).text).toContain('hello a b;hello a b;');
  expect((await client.call('greet_say', { who: 'a', log: '../log' })).text).toContain('outside the allowed workspace');
});

test('it trusts no other file', async () => {
  const other = { name: 'other', description: '', command: 'true' };
  const { cli } = project(GREETER, { '.ahma/tools/other.json': other });
  await cli('add', './greet');
  const names = JSON.parse((await cli('list', '--json')).stdout).map((tool) => tool.name);
  expect(names).toContain('greet_say');
  expect(names).not.toContain('other');
});

test.each([
  ['greet.json', 'not even JSON'],
  ['mine.json', JSON.stringify({ name: 'greet', description: '', command: 'true' })],
  ['mine.json', JSON.stringify({ name: 'greet_say', description: '', command: 'true' })],
])('it neither overwrites nor clashes with %s holding %s', async (name, content) => {
  const { cwd, cli, read } = project(GREETER, { [`.ahma/tools/${name}`]: content });
  const { status, stderr } = await cli('add', './greet');
  expect(status).not.toBe(0);
  expect(stderr).toMatch(new RegExp(`ALREADY_EXISTS.*${name}`));
  expect(readdirSync(join(cwd, '.ahma/tools'))).toEqual([name]);
  expect(read(`.ahma/tools/${name}`)).toBe(content);
});

test('it writes through no link that leaves the workspace', async () => {
  const outside = tempFolder();
  const [linkedFolder, linkedFile] = [project(), project()];
  symlinkSync(outside, join(linkedFolder.cwd, '.ahma'));
  mkdirSync(join(linkedFile.cwd, '.ahma/tools'), { recursive: true });
  symlinkSync(join(outside, 'new'), join(linkedFile.cwd, '.ahma/tools/greet.json'));
  expect((await linkedFolder.cli('add', './greet')).stderr).toContain('outside the allowed workspace');
  expect((await linkedFile.cli('add', './greet')).stderr).toContain('ALREADY_EXISTS');
  expect(readdirSync(outside)).toEqual([]);
});

test('--user, --tools-dir and --print leave .ahma alone', async () => {
  const { cwd, env, cli, read } = project();
  expect(JSON.parse((await cli('add', './greet', '--print')).stdout).command).toBe('./greet');
  await cli('add', './greet', '--tools-dir', 'mine', '--name', 'hi');
  expect(JSON.parse(read('mine/hi.json')).name).toBe('hi');
  await cli('add', './greet', '--user');
  expect(existsSync(join(env.XDG_CONFIG_HOME, 'troika/cli-runner/tools/greet.json'))).toBe(true);
  expect(existsSync(join(cwd, '.ahma'))).toBe(false);
});

test('a script that ignores --help after a word is run only with --help', async () => {
  const { cli, read } = project(script(`echo "$*" >> calls; echo '${HANDWRITTEN}'`));
  expect((await cli('add', './greet', '--unconfined')).stdout).toContain('greet_start, greet_drain');
  expect(read('calls')).toBe('--help\n');
});

test.skipIf(!hasSandbox && !process.env.CI)('help cannot write to the workspace', async () => {
  const { cwd, cli } = project(script(`touch done 2>/dev/null; echo '${HANDWRITTEN}'`));
  expect((await cli('add', './greet', '--follow')).status).toBe(0);
  expect(existsSync(join(cwd, 'done'))).toBe(false);
});

test.each([
  [['./greet'], 'echo broken >&2; exit 3', /NO_HELP.*exit 3.*broken/],
  [['./greet'], 'yes', /NO_HELP.*more than 256 KB/],
  [['./greet'], 'cat', /NO_HELP/],
  [['no-such-program'], '', /PROGRAM_NOT_FOUND/],
  [['./greet', '--name', '../up'], '', /no usable name/],
  [['./greet', '--name', 'status'], '', /reserved/],
  [['./greet', '--user', '--tools-dir', 'a'], '', /more than one folder/],
  [['gti', '--from-catalogue'], '', /catalogue has no "gti".*git/],
])('add %j with the script %j is refused', async (args, body, cause) => {
  const { cwd, cli } = project(script(body));
  const { status, stderr } = await cli('add', ...args);
  expect(stderr).toMatch(cause);
  expect(status).not.toBe(0);
  expect(readdirSync(cwd)).toEqual(['greet']);
});

test('--from-catalogue copies a shipped file, which then serves', async () => {
  const { cli } = project();
  expect((await cli('add', 'git', '--from-catalogue')).stdout).toContain('git_status');
  expect((await cli('call', 'git_status', '--dry-run')).stdout).toMatch(/git.*status/);
});

test('--help-flag may be several words', async () => {
  const { cli } = project(script(`[ "$2" = all ] && echo '${HANDWRITTEN}'`));
  expect((await cli('add', './greet', '--help-flag=--help all')).stdout).toContain('greet_start');
});
