import { parametersOf } from '@troika-mcp/core/mtdf';
import { builtServer, runCli } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { catalogueFolder, shippedFiles, shippedLeaves } from './shipped.ts';

const namesWhere = (isMatch) => shippedLeaves.filter(isMatch).map((leaf) => leaf.name);

test('every shipped file is valid, and no two tools share a name', async () => {
  const { status, stdout } = await runCli({ args: [builtServer('cli-runner'), 'validate', catalogueFolder] });
  expect(stdout).toContain(`${shippedLeaves.length} tools, 0 problems`);
  expect(status).toBe(0);
  expect(new Set(namesWhere(() => true)).size).toBe(shippedLeaves.length);
});

test('a file is named for its definition', () => {
  for (const { path, name } of shippedFiles) expect(path.endsWith(`${name}.json`), path).toBe(true);
});

test('every tool says whether it is read-only or destructive', () => {
  expect(namesWhere((leaf) => leaf.destructive === undefined)).toEqual([]);
});

test('a read-only tool takes no free words, which could be any flag', () => {
  expect(namesWhere((leaf) => leaf.readOnly && leaf.args)).toEqual([]);
});

test('only a destructive tool forces, discards or deletes', () => {
  const DANGER = /^(--force|--hard$|--abort$|--discard|--delete-branch$|-f$|-D$)/;
  const flagsOf = (leaf) => [...leaf.words, ...leaf.options.map(({ flag, name }) => flag ?? `--${name}`)];
  // grep's -D says what to do with devices.
  expect(namesWhere((leaf) => !leaf.destructive && flagsOf(leaf).some((flag) => DANGER.test(flag)))).toEqual(['grep']);
});

test('a parameter named for a file or folder is a path', () => {
  const PATH_NAME = /^(paths?|file|dir|directory|output|\w+_path|destination|requirements)$/;
  const isUnmarked = ({ name, format }) => PATH_NAME.test(name) && format !== 'path';
  // Its path is one of the REST API.
  expect(namesWhere((leaf) => parametersOf(leaf).some(isUnmarked))).toEqual(['gh_api']);
});

test('the destructive tools that are on by default stay few, since each takes a place in the list', () => {
  expect(namesWhere((leaf) => leaf.destructive && !leaf.optIn).sort()).toEqual([
    'gh_cache_delete',
    'gh_pr_merge',
    'gh_run_cancel',
    'git_abort',
    'git_clean',
    'git_push_force',
    'git_reset_hard',
    'git_restore',
  ]);
});

test('tools that run arbitrary text are destructive, and off until enabled', () => {
  expect(namesWhere((leaf) => leaf.destructive && leaf.optIn)).toEqual(
    expect.arrayContaining(['shell', 'python3_code', 'npm_exec', 'pnpm_exec', 'pnpm_dlx']),
  );
});

test('servers have no time-out', () => {
  expect(namesWhere((leaf) => leaf.timeoutSeconds === 0)).toEqual(
    expect.arrayContaining(['npm_dev', 'npm_start', 'pnpm_dev', 'cargo_run', 'go_run', 'gradlew_run']),
  );
});

test('a program that may be missing says how to get it', () => {
  const everywhere = ['cat', 'echo', 'grep', 'ls', 'sed', 'sed_in_place', 'shell', 'sleep'];
  expect(namesWhere((leaf) => !leaf.installInstructions).sort()).toEqual(everywhere);
});
