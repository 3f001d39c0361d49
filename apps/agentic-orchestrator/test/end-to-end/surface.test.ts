import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  builtServer,
  connectRealClient,
  repositoryRoot,
  runCli,
  StdioClient,
  tempFolder,
  writeFiles,
} from '@troika-mcp/testkit';
import { createProject, discountChange, flawedDiscountChange, projectFiles } from '@troika-mcp/testkit/project';
import { expect, test } from 'vitest';
import { command, finished, run, setUp } from '../stage/for-tests.ts';
import { opinion } from '../stage/script.ts';
import { isConfined } from '../stage/stage.ts';

const server = builtServer('agentic-orchestrator');
const NO_KEYS = { GITHUB_TOKEN: '', ANTHROPIC_API_KEY: '', GITHUB_REPOSITORY: '' };

test('the tool list, and its reference page, are current', async () => {
  const client = await StdioClient.connect({ args: [server], cwd: tempFolder() });
  expect(await client.listTools()).toMatchSnapshot();
  await client.close();
  const { stdout } = await runCli({ args: [server, 'list', '--markdown'] });
  expect(readFileSync(join(repositoryRoot, 'docs/reference/agentic-orchestrator.md'), 'utf8')).toBe(stdout);
});

test('the server starts without keys, and a call names what it lacks before it writes anything', async () => {
  const stage = await setUp();
  const client = await connectRealClient(stage.launch([], NO_KEYS), 'client');
  const { text } = await finished(client, 'agentic_issue_analyze', { issue_number: 1 });
  await client.close();
  expect(text).toMatch(/failed.*\nMISSING_KEY: GITHUB_TOKEN is not set/);
  expect((await run(stage, [], { ANTHROPIC_API_KEY: '' })).error).toMatch(/^MISSING_KEY: ANTHROPIC_API_KEY/);
  const elsewhere = { GITHUB_REPOSITORY: '', GITHUB_REPOSITORY_PATH: tempFolder() };
  expect((await run(stage, [], elsewhere)).error).toMatch(/^NO_REPOSITORY/);
  expect((await command(stage, ['pr', '1'])).error).toMatch(/^NO_CODE/);
  expect((await stage.cli(['run', 'one'])).status).toBe(2);
  stage.github.as('maintainer').commit({ '.agentic/config.json': '{"limit": {}}' });
  expect((await run(stage)).error).toMatch(/^BAD_CONFIG: .*main[\s\S]*:1:2: .*"limits"/);
  expect([...stage.github.writes, ...stage.model.requests]).toEqual([]);
});

test.runIf(process.platform === 'linux')('without a sandbox it refuses before it spends anything', async () => {
  const stage = await setUp();
  const { error } = await run(stage, [], { PATH: tempFolder(), AGENTIC_SANDBOX: '' });
  expect(error).toMatch(/^NO_SANDBOX: .*bubblewrap.*AGENTIC_SANDBOX=none/s);
  expect([...stage.github.requests, ...stage.model.requests]).toEqual([]);
});

test('with no keys it reviews the checkout, and with one a model can lower the verdict', async () => {
  const stage = await setUp({ parts: { review: () => opinion({ approved: false }) } });
  const { folder } = createProject();
  const review = (env) => command(stage, ['review', '--base', 'main'], { GITHUB_REPOSITORY_PATH: folder, ...env });

  writeFiles(folder, flawedDiscountChange);
  expect(await review(NO_KEYS)).toMatchObject({ exit: 1, passed: false, issues: [{ file: 'test/discount.test.ts' }] });
  writeFiles(folder, discountChange);
  expect(await review(NO_KEYS)).toMatchObject({
    exit: 0,
    passed: true,
    quality_score: 100,
    issues: [],
    security_vulnerabilities: 0,
    performance_score: null,
    not_measured: { model: expect.stringContaining('ANTHROPIC_API_KEY') },
  });
  expect(await review({})).toMatchObject({ exit: 1, issues: [{ rule: 'model/rejected' }] });
  expect(stage.model.requests.map(({ tools }) => tools)).toEqual([[]]);
  expect(stage.github.requests).toEqual([]);
});

test('doctor reports keys, permissions, the sandbox and the checks, and writes nothing', async () => {
  const stage = await setUp({ files: projectFiles() });
  const statuses = async (env) => {
    const { exit, checks } = await command(stage, ['doctor'], env);
    return { exit, ...Object.fromEntries(checks.map(({ name, status }) => [name, status])) };
  };
  const found = { 'check: lint': 'ok', 'check: test': 'ok', 'check: audit': 'warning' };
  expect(await statuses({})).toMatchObject({
    exit: 0,
    permissions: 'ok',
    models: 'ok',
    sandbox: isConfined ? 'ok' : 'warning',
    ...found,
  });
  expect(await statuses(NO_KEYS)).toMatchObject({ exit: 1, GitHub: 'failed', models: 'failed', ...found });
  const weak = { GITHUB_TOKEN: stage.github.tokenOf('reader'), ANTHROPIC_API_KEY: 'mistyped' };
  expect(await statuses(weak)).toMatchObject({ exit: 1, GitHub: 'ok', permissions: 'failed', models: 'failed' });
  expect([...stage.github.writes, ...stage.model.requests]).toEqual([]);
});
