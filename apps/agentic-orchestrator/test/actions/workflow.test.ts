import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '@troika-mcp/core/process';
import { builtServer, runCli, tempFolder, writeFiles } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

const WORKFLOW = '.github/workflows/agentic.yml';
const PROGRAM = '.agentic/agentic-orchestrator.tgz';
const lacksActionlint = !findProgram('actionlint', '.') && !process.env.CI;
if (lacksActionlint) console.warn('actionlint is not on PATH: the generated workflow is not linted.');

const FULL = {
  actions: { label: "bot's: 開始 #1" },
  environments: {
    staging: { url: 'https://staging.example', deploy: './deploy', secrets: ['STAGING_KEY'] },
    production: { url: 'https://shop.example', deploy: { workflow: 'ship.yml' }, branch: 'release/1+' },
  },
};

function repository(config?: object) {
  const cwd = tempFolder({ 'src/index.js': '', ...(config && { '.agentic/config.json': config }) });
  execFileSync('git', ['init', '--quiet', '--initial-branch=trunk', cwd]);
  const args = [builtServer('agentic-orchestrator'), 'init', '--github'];
  const init = (...flags: string[]) => runCli({ args: [...args, ...flags], cwd: join(cwd, 'src') });
  return { cwd, init };
}

test.skipIf(lacksActionlint).each([
  ['no configuration', undefined],
  ['two environments', FULL],
  ['a package', { actions: { package: 'git+https://example.com/troika.git#v1', analyze: 'nobody' } }],
])('actionlint accepts the workflow for %s', async (_, config) => {
  const { stdout: input } = await repository(config).init('--print');
  expect(input).toContain('jobs:');
  expect(spawnSync('actionlint', ['-'], { input, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

test('each job has only the permissions and secrets that it needs, and no shell line holds an expression', async () => {
  const { on, permissions, jobs } = parse((await repository(FULL).init('--print')).stdout);
  expect(Object.keys(on)).toEqual(['issues', 'issue_comment', 'push', 'workflow_dispatch']);
  expect(on.push.branches).toEqual(['trunk', 'release/1\\+']);
  expect(permissions).toEqual({});

  const shapes = Object.entries(jobs).map(([name, job]) => ({
    name,
    group: job.concurrency?.group,
    writes: Object.keys(job.permissions).filter((scope) => job.permissions[scope] === 'write'),
    secrets: JSON.stringify(job).match(/(?<=secrets\.)\w+_KEY/g),
  }));
  expect(shapes).toEqual([
    { name: 'route', group: undefined, writes: [], secrets: null },
    {
      name: 'issue',
      group: expect.stringContaining('needs.route.outputs.issue'),
      writes: ['contents', 'issues', 'pull-requests'],
      secrets: ['ANTHROPIC_API_KEY'],
    },
    {
      name: 'staging',
      group: 'agentic-staging',
      writes: ['deployments', 'issues', 'pull-requests'],
      secrets: ['STAGING_KEY'],
    },
    {
      name: 'production',
      group: 'agentic-production',
      writes: ['actions', 'deployments', 'issues', 'pull-requests'],
      secrets: null,
    },
  ]);
  expect(jobs.route.if).toContain("== 'bot''s: 開始 #1'");
  for (const step of Object.values(jobs).flatMap(({ steps }) => steps)) {
    expect(step.run ?? '').not.toContain('${{');
    if (step.uses?.startsWith('actions/checkout')) expect(step.with['persist-credentials']).toBe(false);
  }
});

test('it writes the workflow with a copy of the program that runs, the same each time, and removes both', async () => {
  const { cwd, init } = repository(FULL);
  writeFiles(cwd, { '.gitignore': '*.tgz\n' });
  const { stdout: steps } = await init();
  expect(steps).toContain('Add STAGING_KEY to the secrets of the environment staging.');
  const staged = execFileSync('sh', ['-c', `${/"(git add .*)"/.exec(steps)[1]} && git ls-files`], { cwd });
  expect(`${staged}`).toBe(`${PROGRAM}\n${WORKFLOW}\n`);
  const read = () => [WORKFLOW, PROGRAM].map((name) => readFileSync(join(cwd, name), 'base64'));
  const written = read();
  await init();
  expect(read()).toEqual(written);

  const unpacked = tempFolder();
  execFileSync('tar', ['-xzf', join(cwd, PROGRAM), '-C', unpacked]);
  const { stdout } = await runCli({ args: [join(unpacked, 'package/dist/main.js'), 'action', '--help'] });
  expect(stdout).toContain('--only');

  await init('--remove');
  expect([WORKFLOW, PROGRAM].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test("a workflow of the user's own is neither replaced nor removed", async () => {
  const { cwd, init } = repository();
  writeFiles(cwd, { [WORKFLOW]: 'name: mine\n' });
  for (const flags of [[], ['--remove']]) expect((await init(...flags)).stderr).toContain('FILE_EXISTS');
  expect(readFileSync(join(cwd, WORKFLOW), 'utf8')).toBe('name: mine\n');
});
