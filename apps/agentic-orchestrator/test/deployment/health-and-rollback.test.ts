import { readdirSync } from 'node:fs';
import { connectRealClient, isRunning } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { finished } from '../stage/finished.ts';
import { deploy, openShop, runningShop, status } from './for-tests.ts';

test('a healthy commit is deployed through a real client, and its app outlives the server', async () => {
  const shop = await openShop();
  const { github } = shop.stage;
  const { number, commit } = shop.merge();
  github.as('maintainer').commit({ mode: 'sick' });
  const client = await connectRealClient(shop.stage.launch());
  const args = { pr_number: number, environment: 'staging' };
  const { data, isError } = await finished(client, 'agentic_deployment_execute', args);
  await client.close();

  expect(isError).toBe(false);
  expect(data).toMatchObject({
    status: 'success',
    deployment_url: shop.staging.url,
    health_check_result: true,
    rollback_required: false,
    commit,
  });
  expect(github.repo.deployments[0].statuses.map(({ state }) => state)).toEqual([
    'in_progress',
    'in_progress',
    'success',
  ]);
  expect(github.repo.deployments[0].statuses.at(-1).environment_url).toBe(shop.staging.url);

  expect(await deploy(shop, { number })).toMatchObject({ exit: 0, already_live: true });
  expect(await shop.staging.isServing(commit)).toBe(true);
  expect(shop.staging.deployed).toEqual([commit]);
  expect(shop.records).toEqual([[commit, 'success']]);
});

test.each([
  ['is never healthy', 'sick', /not healthy in 3 attempts; the last got status 503/],
  ['is healthy and then fails', 'fading', /was healthy, but after .* status 503/],
  ['cannot be built', 'unbuildable', /command failed \(exit 3\)/],
])('a version that %s is rolled back', async (_, mode, reason) => {
  const { shop, first, github } = await runningShop();
  const health = { stableSeconds: mode === 'fading' ? 3 : 0 };
  const config = { environments: { staging: shop.staging.settings({ health }) } };
  const bad = shop.merge(mode, { '.agentic/config.json': config });
  const result = await deploy(shop, bad);

  expect(result).toMatchObject({ exit: 1, status: 'failed', health_check_result: false, rollback_required: true });
  expect(result).toMatchObject({ rollback: 'succeeded', live_commit: first.commit });
  expect(result.summary).toMatch(reason);
  expect(await shop.staging.isServing(first.commit)).toBe(true);
  expect(shop.records).toEqual([
    [first.commit, 'success'],
    [bad.commit, 'failure'],
    [first.commit, 'success'],
  ]);
  expect(github.thread(bad.number).comments.map(({ body }) => body)).toEqual([expect.stringContaining('Rolled back')]);
  expect(await deploy(shop, first)).toMatchObject({ already_live: true });
});

test('a rollback is health-checked, and one that fails leaves nothing counted as live', async () => {
  const { shop, first } = await runningShop();
  const second = shop.merge();
  shop.staging.cause('outage');
  expect(await deploy(shop, second)).toMatchObject({ exit: 1, rollback: 'failed', live_commit: null });
  expect(shop.records.map(([, state]) => state)).toEqual(['success', 'failure', 'failure']);
  expect(shop.staging.deployed).toEqual([first.commit, second.commit, first.commit]);
});

test('with no earlier version it says so', async () => {
  const shop = await openShop();
  const result = await deploy(shop, shop.merge('sick'));
  expect(result).toMatchObject({ exit: 1, rollback_required: true, rollback: 'unavailable', live_commit: null });
  expect(result.summary).toContain('no earlier version');
  expect(result.output).toContain('asked for /health');
});

test('an app that names its commit is not rolled back needlessly, and cannot pass for another', async () => {
  const { shop, first, github } = await runningShop({ staging: { health: { version: '/version' } } });
  const untouched = { rollback_required: false, rollback: 'not_needed', live_commit: first.commit };
  expect(await deploy(shop, shop.merge('unbuildable'))).toMatchObject({ exit: 1, ...untouched });

  const result = await deploy(shop, shop.merge('healthy', { 'deploy.sh': 'true' }));
  expect(result).toMatchObject({ exit: 1, ...untouched, summary: expect.stringContaining('a version other than') });
  expect(github.repo.deployments).toHaveLength(3);
});

test('a rollback command is told both commits, and rolling back can be turned off', async () => {
  const { shop, first, github } = await runningShop();
  const configure = (rollback) => ({
    '.agentic/config.json': { environments: { staging: shop.staging.settings({ rollback }) } },
  });
  const record = `echo $AGENTIC_FAILED_COMMIT $AGENTIC_COMMIT > '${shop.staging.folder}/undone'`;
  const bad = shop.merge('sick', configure(`${record}; ${shop.staging.settings().deploy}`));
  expect(await deploy(shop, bad)).toMatchObject({ rollback: 'succeeded' });
  expect(shop.staging.read('undone')).toBe(`${bad.commit} ${first.commit}`);

  github.as('maintainer').commit(configure(false));
  expect(await deploy(shop, bad)).toMatchObject({ rollback: 'unavailable' });
  expect(await shop.staging.isServing(bad.commit)).toBe(true);
  // The app answers, but the last deployment failed: the earlier commit is not taken to be live.
  expect(await deploy(shop, first)).toMatchObject({ exit: 0, already_live: false });
});

test('a command that hangs is ended at its time limit', async () => {
  const shop = await openShop({ staging: { timeoutMinutes: 0.05 } });
  shop.staging.cause('stall');
  expect((await deploy(shop, shop.merge())).summary).toContain('did not end within 0.05 min');
  expect(isRunning(Number(shop.staging.read('stalled')))).toBe(false);
});

test('GitHub going down does not stop a rollback', async () => {
  const { shop, first, github } = await runningShop();
  const bad = shop.merge('sick');
  let isDown = false;
  github.fail((request) => (isDown ||= status('Checking')(request)), { status: 403, times: Infinity });
  expect(await deploy(shop, bad)).toMatchObject({ status: 'failed', rollback: 'succeeded' });
  expect(await shop.staging.isServing(first.commit)).toBe(true);
});

test('a 502 after the deployment was created makes no second one', async () => {
  const shop = await openShop();
  const pull = shop.merge();
  shop.stage.github.fail('repos.createDeployment', { after: true });
  expect(await deploy(shop, pull)).toMatchObject({ exit: 0 });
  expect(shop.records).toEqual([[pull.commit, 'success']]);
});

test('a command gets its own secrets and no others, and they are masked', async () => {
  const shop = await openShop({ staging: { secrets: ['SHOP_LOGIN'] }, production: { secrets: ['LIVE_LOGIN'] } });
  const pull = shop.merge('unbuildable');
  expect((await deploy(shop, pull)).error).toMatch(/^MISSING_KEY: .*SHOP_LOGIN/);

  const keys = { SHOP_LOGIN: 'correct-horse', LIVE_LOGIN: 'battery-staple', ANTHROPIC_API_KEY: 'model-key' };
  const result = await deploy(shop, pull, 'staging', keys);
  expect(result.output).toBe('error: no build with [masked]');
  expect(shop.staging.read('env')).toContain('SHOP_LOGIN=correct-horse');
  expect(shop.staging.read('env')).not.toMatch(/LIVE_LOGIN|ANTHROPIC_|GITHUB_TOKEN/);
  expect(JSON.stringify(shop.stage.github.writes)).not.toContain('no build');
});

test('old checkouts are removed, but not one that the app still runs from', async () => {
  const { shop, first } = await runningShop();
  const idle = [1, 2, 3].map(() => shop.merge('healthy', { 'deploy.sh': 'true' }));
  for (const pull of idle) expect(await deploy(shop, pull)).toMatchObject({ exit: 0 });
  const kept = readdirSync(shop.stage.state, { recursive: true }).flatMap(
    (path) => /deployments\/staging\/(\w+)-\d+$/.exec(`${path}`)?.[1] ?? [],
  );
  expect(kept.sort()).toEqual([first, idle[1], idle[2]].map(({ commit }) => commit).sort());
});
