import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tempFolder, writeFiles } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { serve, shippedLeaves } from './shipped.ts';

// Listing runs nothing, so empty programs stand for a machine that has every one.
const programs = tempFolder();
for (const { words, definition } of shippedLeaves) {
  for (const name of [words[0], ...(definition.requires ?? [])]) {
    if (definition.detect === undefined && name !== 'gh') continue;
    writeFiles(programs, { [name]: '' });
    chmodSync(join(programs, name), 0o755);
  }
}

async function listIn(files: string[], flags: string[] = []) {
  const workspace = tempFolder(Object.fromEntries(files.map((name) => [name, ''])));
  const { client } = await serve(workspace, flags, { PATH: programs + delimiter + process.env.PATH });
  const tools = await client.listTools();
  return { client, tools, names: tools.map((tool) => tool.name) };
}

const ALWAYS = ['git_status', 'git_diff', 'git_add', 'git_commit', 'git_log', 'git_restore', 'gh_run_cancel', 'grep'];

test.each([
  [['Cargo.toml'], ['cargo_check', 'cargo_test', 'cargo_build', 'cargo_run', 'cargo_clippy', 'cargo_fmt', 'git_push']],
  [['package.json'], ['npm_run', 'npm_test', 'npm_install', 'npm_dev', 'git_push', 'gh_pr_create']],
  [
    ['package.json', 'pnpm-lock.yaml'],
    ['pnpm_run', 'pnpm_test', 'pnpm_install', 'pnpm_add'],
  ],
  [['pyproject.toml'], ['python3_pytest', 'python3_script', 'python3_pip_install']],
  [
    ['go.mod', 'Makefile'],
    ['go_test', 'go_build', 'go_vet', 'make'],
  ],
  [
    ['Cargo.toml', 'package.json', 'Makefile'],
    ['cargo_test', 'npm_run', 'make'],
  ],
])('with %j the list is small and holds the everyday tools', async (files, wanted) => {
  const { tools, names } = await listIn(files);
  expect(JSON.stringify(tools).length).toBeLessThan(20_000);
  expect(tools.length).toBeLessThanOrEqual(40);
  expect(names).toEqual(expect.arrayContaining([...ALWAYS, ...wanted, 'find_tool', 'call_tool']));
  expect(names).not.toContain('sleep');
});

test('npm is not offered in a pnpm project, nor cargo without a manifest', async () => {
  const { client, names } = await listIn(['package.json', 'pnpm-lock.yaml']);
  const { text } = await client.call('find_tool');
  expect(text).toContain('pnpm_why');
  expect([...names, text].join(' ')).not.toMatch(/\b(npm|cargo)_/);
});

test('enabling a file does not enable its tool for arbitrary text', async () => {
  const whole = await listIn([], ['--enable', 'python3']);
  expect(whole.names).toContain('python3_script');
  expect(whole.names).not.toContain('python3_code');
  expect((await listIn([], ['--enable', 'python3_code,shell'])).names).toEqual(
    expect.arrayContaining(['python3_code', 'shell']),
  );
});
