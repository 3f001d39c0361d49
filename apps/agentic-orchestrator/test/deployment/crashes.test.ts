import { isRunning, tempFolder } from '@troika-mcp/testkit';
import { describe, expect, test } from 'vitest';
import { deploy, letTimePass, runningShop, startDeploying, status } from './for-tests.ts';

const anotherMachine = () => ({ XDG_STATE_HOME: tempFolder() });

async function killAt(shop, pull, matcher, timing = {}) {
  const hold = shop.stage.github.hold(matcher, { after: true, ...timing });
  const deploying = startDeploying(shop, pull);
  await hold.reached;
  await deploying.kill();
}

async function stall(shop, pull) {
  shop.staging.cause('stall');
  const deploying = startDeploying(shop, pull);
  await expect.poll(() => shop.staging.read('stalled')).not.toBe('');
  return deploying;
}

describe.each(['the same machine', 'a fresh runner'])('after SIGKILL, %s', (where) => {
  function resume(shop, pull) {
    if (where === 'the same machine') return deploy(shop, pull);
    letTimePass(shop);
    return deploy(shop, pull, 'staging', anotherMachine());
  }

  test('checks a commit that was in place, and does not deploy it again', async () => {
    const { shop, first } = await runningShop();
    const pull = shop.merge();
    await killAt(shop, pull, status('Checking'));
    expect(await resume(shop, pull)).toMatchObject({ exit: 0, already_live: true });
    expect(shop.staging.deployed).toEqual([first.commit, pull.commit]);
    expect(shop.records.map(([, state]) => state)).toEqual(['success', 'success', 'success']);
  });

  test('rolls back an unhealthy commit that was in place', async () => {
    const { shop, first } = await runningShop();
    const pull = shop.merge('sick');
    await killAt(shop, pull, status('Checking'));
    expect(await resume(shop, pull)).toMatchObject({ exit: 1, rollback: 'succeeded' });
    expect(shop.staging.deployed).toEqual([first.commit, pull.commit, first.commit]);
  });

  test('runs again a command that was cut off, which has not gone on by itself', async () => {
    const { shop } = await runningShop();
    const pull = shop.merge();
    await (await stall(shop, pull)).kill();
    await expect.poll(() => isRunning(Number(shop.staging.read('stalled')))).toBe(false);
    expect(await resume(shop, pull)).toMatchObject({ exit: 0, already_live: false });
    expect(await shop.staging.isServing(pull.commit)).toBe(true);
    expect(shop.records.map(([, state]) => state)).toEqual(['success', 'error', 'success']);
  });
});

test.each([
  ['before it began', status('Rolling back'), {}],
  ['once it was in place', status('Checking'), { skip: 1 }],
  ['once it was healthy', status('Healthy'), {}],
])('a rollback killed %s is finished, and runs once', async (_, matcher, timing) => {
  const { shop, first } = await runningShop();
  const pull = shop.merge('sick');
  await killAt(shop, pull, matcher, timing);
  expect(await deploy(shop, pull)).toMatchObject({ exit: 1, rollback: 'succeeded', live_commit: first.commit });
  expect(shop.staging.deployed).toEqual([first.commit, pull.commit, first.commit]);
});

test('a commit that was in place unrecorded still bars an older one', async () => {
  const { shop } = await runningShop();
  const [older, newer] = [shop.merge(), shop.merge()];
  await killAt(shop, newer, status('Checking'));
  expect((await deploy(shop, older)).error).toMatch(/^OLDER_THAN_LIVE/);
  expect(await shop.staging.isServing(newer.commit)).toBe(true);
});

test('an interrupted command frees the environment at once, and what it broke is restored first', async () => {
  const { shop, first, github } = await runningShop();
  const [second, third] = [shop.merge(), shop.merge()];
  expect(await (await stall(shop, second)).kill('SIGINT')).toBe(130);
  expect(github.repo.deployments[1].statuses.at(-1).description).toBe('Interrupted: Deploying');
  expect(await deploy(shop, third, 'staging', anotherMachine())).toMatchObject({ exit: 0 });
  expect(shop.staging.deployed).toEqual([first.commit, second.commit, first.commit, third.commit]);
});

test.each([
  ['this machine', () => ({})],
  ['another machine', anotherMachine],
])('a deployment from %s waits for the one under way, and the other environment does not', async (_, machine) => {
  const { shop, first, github } = await runningShop();
  const [second, third] = [shop.merge(), shop.merge()];
  const hold = github.hold(status('Healthy'));
  const underWay = startDeploying(shop, second);
  await hold.reached;
  const waiting = startDeploying(shop, third, machine());
  await expect.poll(waiting.printed).toContain('waiting for another deployment');
  expect(await deploy(shop, first, 'production')).toMatchObject({ exit: 0 });
  expect(shop.staging.deployed).toEqual([first.commit, second.commit]);

  hold.release();
  expect([await underWay.exit, await waiting.exit]).toEqual([0, 0]);
  expect(shop.staging.deployed).toEqual([first.commit, second.commit, third.commit]);
});

test('three machines that start at once deploy a commit once', async () => {
  const { shop, first } = await runningShop();
  const pull = shop.merge();
  const results = await Promise.all([1, 2, 3].map(() => deploy(shop, pull, 'staging', anotherMachine())));
  expect(results.map(({ exit }) => exit)).toEqual([0, 0, 0]);
  expect(shop.staging.deployed).toEqual([first.commit, pull.commit]);
});

test('a process that wakes after it was taken for gone does not act', async () => {
  const { shop, first, github } = await runningShop();
  const [second, third] = [shop.merge(), shop.merge()];
  const hold = github.hold('repos.createDeployment', { after: true });
  const sleeper = startDeploying(shop, second);
  await hold.reached;
  letTimePass(shop);
  expect(await deploy(shop, third, 'staging', anotherMachine())).toMatchObject({ exit: 0 });
  hold.release();
  expect(await sleeper.exit).not.toBe(0);
  expect(shop.staging.deployed).toEqual([first.commit, third.commit]);
});
