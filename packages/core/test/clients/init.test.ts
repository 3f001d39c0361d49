// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the clients' own references.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StdioClient, tempFolder, writeFiles } from '@troika-mcp/testkit';
import { describe, expect, test } from 'vitest';
import { knownClients } from '../../src/clients/known-clients.ts';
import { newUser, ORCHESTRATOR, RUNNER } from './user.ts';

const EVERY_CLIENT = '--client claude-code,codex,gemini,vscode,cursor,claude-desktop';

describe('an entry', () => {
  test('has the workspace, the wait and the references that each client needs, and no token', async () => {
    const user = newUser();
    await user.init(EVERY_CLIENT, { script: ORCHESTRATOR, more: { GITHUB_TOKEN: 'the-value' } });
    const entry = (path, key = 'mcpServers') => {
      expect(user.text(path)).not.toContain('the-value');
      const { command, args, ...rest } = user.read(path)[key]['agentic-orchestrator'];
      expect([realpathSync(command), args[0]]).toEqual([realpathSync(process.execPath), ORCHESTRATOR]);
      return { flags: args.slice(1).join(' '), ...rest };
    };
    const byShell = { GITHUB_TOKEN: '${GITHUB_TOKEN:-}' };
    const byEditor = { GITHUB_TOKEN: '${env:GITHUB_TOKEN}', PATH: expect.stringContaining('${env:PATH}:/') };
    expect(entry('.mcp.json')).toMatchObject({ flags: '--max-wait 1700', env: byShell });
    expect(entry('.gemini/settings.json')).toMatchObject({ flags: '--max-wait 580', timeout: 600_000, env: byShell });
    expect(entry('.codex/config.toml', 'mcp_servers')).toEqual({
      flags: '--max-wait 280',
      tool_timeout_sec: 300,
      env_vars: expect.arrayContaining(['GITHUB_TOKEN', 'GITHUB_API_URL', 'XDG_STATE_HOME']),
    });
    const inFolder = '--root ${workspaceFolder}';
    expect(entry('.vscode/mcp.json', 'servers')).toMatchObject({ type: 'stdio', flags: inFolder, env: byEditor });
    expect(entry('.cursor/mcp.json')).toMatchObject({ flags: `${inFolder} --max-wait 50`, env: byEditor });
    const desktop = knownClients({ platform: process.platform, home: '~', env: {} }).at(-1).user;
    expect(entry(desktop)).toEqual({
      flags: `--root ${user.project} --max-wait 50`,
      env: { PATH: expect.any(String) },
    });
  });

  test("serves Claude Desktop's project from the root folder, with no PATH but its own", async () => {
    const user = newUser({ 'note.txt': 'here' });
    const { stdout } = await user.init('--client claude-desktop --print');
    const { args, env } = JSON.parse(stdout).mcpServers['cli-runner'];
    const client = await StdioClient.connect({ args, env, cwd: '/' });
    expect((await client.call('cat', { paths: ['note.txt'] })).text).toContain('here');
    await client.close();
  });

  test('carries server flags, and keeps them and what the user added when the server has moved', async () => {
    const old = { command: '/old/node', args: ['/old/cli-runner/dist/main.js', '--sandbox', '--max-wait=900'] };
    const user = newUser({
      '.gemini/settings.json': { mcpServers: { 'cli-runner': { ...old, env: { A: 'b' }, trust: true } } },
    });
    await user.init('--client gemini --tools-dir a --tools-dir b --no-network');
    const folders = ['--tools-dir', join(user.project, 'a'), '--tools-dir', join(user.project, 'b')];
    expect(user.read('.gemini/settings.json').mcpServers['cli-runner']).toMatchObject({
      args: [RUNNER, '--sandbox', '--max-wait=900', ...folders, '--no-network'],
      env: { A: 'b' },
      trust: true,
      timeout: 920_000,
    });
  });

  test.each([
    ['npx', '_npx/0a1b'],
    ['pnpm dlx', `pnpm/dlx/${'0a1b'.repeat(8)}/mygrwx7k-7i6`],
  ])('names the package and not the cache when %s started the server', async (_, place) => {
    const user = newUser();
    const cache = join(tempFolder(), place);
    const script = join(cache, 'node_modules/@troika-mcp/cli-runner/dist/main.js');
    cpSync(dirname(RUNNER), dirname(script), { recursive: true });
    writeFiles(cache, {
      'package.json': { dependencies: { '@troika-mcp/cli-runner': '^0.1.0' } },
      'node_modules/@troika-mcp/cli-runner/package.json': { type: 'module' },
    });
    await user.init('--client claude-code --hooks', { script });
    const { args } = user.read('.mcp.json').mcpServers['cli-runner'];
    expect(existsSync(args[0])).toBe(true);
    expect(args.join(' ')).toMatch(
      /npx-cli\.js --yes .*--package=@troika-mcp\/cli-runner@0\.1\.0 cli-runner --max-wait/,
    );
    expect(user.text('.mcp.json') + user.text('.claude/settings.local.json')).not.toContain(place);
  });
});

test('a second run changes nothing, and --remove leaves what was there before', async () => {
  const files = {
    '.vscode/mcp.json': '\ufeff// Ours.\r\n{\r\n\t"servers": {\r\n\t\t"db": {"url": "x"}, // Why.\r\n\t},\r\n}',
    '.codex/config.toml': "# Ours.\nratio = 1.0\n\n[mcp_servers.db] # Why.\ncommand = 'db'\n",
    '.cursor/hooks.json':
      '{\n  "version": 1,\n  "hooks": {\n    "stop": [\n      { "command": "say" }\n    ]\n  }\n}\n',
  };
  const user = newUser(files);
  const texts = () => Object.fromEntries(Object.keys(files).map((path) => [path, user.text(path)]));
  await user.init(`${EVERY_CLIENT} --all --hooks`);
  const added = texts();
  expect(Object.keys(user.read('.codex/config.toml').mcp_servers)).toHaveLength(4);
  expect(user.read('.cursor/hooks.json').hooks.stop).toHaveLength(2);
  expect((await user.init(`${EVERY_CLIENT} --all --hooks`)).stdout).toMatch(/^Nothing to change/);
  expect(texts()).toEqual(added);

  await user.init(`${EVERY_CLIENT} --remove`);
  expect(user.text('.cursor/hooks.json')).toBe(added['.cursor/hooks.json']);
  await user.init(`${EVERY_CLIENT} --all --remove`);
  expect(texts()).toEqual(files);
});

test("--print shows none of the user's file, and writes nothing", async () => {
  const user = newUser({ '.mcp.json': { mcpServers: { db: { env: { KEY: 'private' } } } } });
  const { stdout } = await user.init('--client claude-code --print');
  expect(Object.keys(JSON.parse(stdout).mcpServers)).toEqual(['cli-runner']);
  await user.init('--client gemini --hooks --print');
  expect([readdirSync(user.project), readdirSync(user.home)]).toEqual([['.mcp.json'], []]);
});

test('--global fixes no workspace unless one is named', async () => {
  const user = newUser();
  await user.init('--client cursor --global');
  expect(user.text('~/.cursor/mcp.json')).not.toContain('--root');
  await user.init('--client cursor --global --root .');
  expect(user.read('~/.cursor/mcp.json').mcpServers['cli-runner'].args).toContain(user.project);
  expect(readdirSync(user.project)).toEqual([]);
});

test.each([
  ['linux', {}, '/h/.config'],
  ['linux', { XDG_CONFIG_HOME: '/x' }, '/x'],
  ['darwin', { XDG_CONFIG_HOME: '/x' }, '/h/Library/Application Support'],
  ['win32', { APPDATA: '/roaming' }, '/roaming'],
])('the per-user files on %s with %o', (platform, env, data) => {
  expect(knownClients({ platform, home: '/h', env }).map(({ user }) => user)).toEqual([
    '/h/.claude.json',
    '/h/.codex/config.toml',
    '/h/.gemini/settings.json',
    `${data}/Code/User/mcp.json`,
    '/h/.cursor/mcp.json',
    `${data}/Claude/claude_desktop_config.json`,
  ]);
});

test('a committed config is pointed to --shared, which takes this machine out of it for good', async () => {
  const user = newUser({ '.cursor/mcp.json': {} });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
  ])
    execFileSync('git', args, { cwd: user.project });
  expect((await user.init('--client cursor')).stdout).toContain('--shared');
  await user.init('--client cursor --shared');
  await user.init('--client cursor --hooks');
  expect(user.read('.cursor/mcp.json').mcpServers['cli-runner'].command).toBe('cli-runner');
  expect(user.text('.cursor/mcp.json')).not.toContain('/');
  expect(readdirSync(join(user.project, '.cursor'))).toEqual(['mcp.json']);
  expect(user.text('~/.cursor/hooks.json')).toContain('troika-hook');
});

test('--all finds clients by their folders and servers on PATH, and runs no namesake', async () => {
  const user = newUser();
  const alone = tempFolder({ 'package.json': { type: 'module' }, 'bin/agent-comms': '' });
  cpSync(dirname(RUNNER), join(alone, 'dist'), { recursive: true });
  execFileSync('chmod', ['+x', join(alone, 'bin/agent-comms')]);
  symlinkSync(ORCHESTRATOR, join(alone, 'bin/agentic-orchestrator'));
  writeFiles(user.home, { '.gemini/history': '' });
  await user.init('--all', { script: join(alone, 'dist/main.js'), more: { PATH: join(alone, 'bin') } });
  expect(readdirSync(user.project)).toEqual(['.gemini']);
  expect(Object.keys(user.read('.gemini/settings.json').mcpServers)).toEqual(['cli-runner', 'agentic-orchestrator']);
});

test.each([
  ['', {}, 'init needs a client'],
  ['--client codx', {}, 'Did you mean "codex"?'],
  ['--client claude-desktop --global', {}, 'Name it with --root'],
  ['--client gemini --tools-dir $HOME', {}, 'as a variable'],
  ['--client claude-code,vscode', { '.vscode/mcp.json': '{\n"servers" {}}' }, 'mcp.json:2:11: Not valid JSON'],
  ['--client claude-code,codex', { '.codex/config.toml': 'a = 1\na = 2' }, 'config.toml:2:1: Not valid TOML'],
  ['--client claude-code,cursor', { '.cursor/mcp.json': { mcpServers: [] } }, '"mcpServers" must be an object'],
  ['--client claude-code,cursor --hooks', { '.cursor/hooks.json': { hooks: { stop: 1 } } }, 'must be a list'],
  ['--client cursor --remove', { '.cursor/mcp.json': { mcpServers: { 'cli-runner': { url: 'x' } } } }, 'Rename'],
])('init %s with %j is refused before anything is written', async (words, files, cause) => {
  const user = newUser(files);
  const before = readdirSync(user.project, { recursive: true });
  const { status, stderr } = await user.init(words);
  expect(stderr).toContain(cause);
  expect(status).not.toBe(0);
  expect([readdirSync(user.project, { recursive: true }), readdirSync(user.home)]).toEqual([before, []]);
});

test('the home folder is no project', async () => {
  const user = newUser();
  expect((await user.init('--client cursor', { cwd: user.home })).stderr).toContain('use --global');
});
