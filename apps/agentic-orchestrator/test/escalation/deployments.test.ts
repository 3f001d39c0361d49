import { tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { deploy, letTimePass, openShop, runningShop, startDeploying, status } from '../deployment/for-tests.ts';
import { command } from '../stage/for-tests.ts';
import { startWebhook } from './receiver.ts';
import { escalationsOn, isEscalation, LABEL } from './team.ts';

test('a failed deployment and a failed rollback are each escalated on their pull request, and count in the KPIs', async () => {
  const webhook = await startWebhook();
  const { shop, first } = await runningShop();
  const { stage } = shop;
  const sick = shop.merge('sick');
  expect(await deploy(shop, sick, 'staging', webhook.env)).toMatchObject({ rollback: 'succeeded' });
  const doomed = shop.merge();
  shop.staging.cause('outage');
  expect(await deploy(shop, doomed, 'staging', webhook.env)).toMatchObject({
    rollback: 'failed',
    next: expect.stringContaining('tell a person'),
  });

  expect([first, sick, doomed].map(({ number }) => escalationsOn(stage, number))).toMatchObject([
    [],
    [{ rule: 'deploy-failed', webhook: 'sent' }],
    [{ rule: 'rollback-failed', webhook: 'sent' }],
  ]);
  expect(stage.labels(doomed.number)).toContain(LABEL);
  expect(webhook.texts()).toEqual([
    expect.stringContaining('A deployment failed: for the tech lead'),
    expect.stringContaining('could not be rolled back'),
  ]);
  expect((await command(stage, ['kpi'])).agents[5]).toMatchObject({
    agent: 'DeploymentAgent',
    succeeded: 1,
    failed: 2,
  });
  expect(await command(stage, ['show', `${doomed.number}`])).toMatchObject({
    timeline: [{ agent: 'deployment', step: 'staging', outcome: 'failed' }],
    escalations: [{ rule: 'rollback-failed' }],
  });
});

test('the webhook hears of a failed deployment even if GitHub takes no comment, and the next deployment posts it', async () => {
  const webhook = await startWebhook();
  const shop = await openShop();
  const sick = shop.merge('sick');
  shop.stage.github.fail('issues.createComment', { status: 403 });
  expect(await deploy(shop, sick, 'staging', webhook.env)).toMatchObject({ status: 'failed' });
  expect(escalationsOn(shop.stage, sick.number)).toEqual([]);
  expect(webhook.texts()).toEqual([expect.stringContaining(`\nexample/shop#${sick.number} `)]);

  const next = shop.merge();
  expect(await deploy(shop, next, 'staging', { XDG_STATE_HOME: tempFolder() })).toMatchObject({ exit: 0 });
  expect([sick, next].map(({ number }) => escalationsOn(shop.stage, number))).toMatchObject([
    [{ rule: 'rollback-failed', body: expect.stringContaining('to staging failed. It was not healthy') }],
    [],
  ]);
});

test.each([
  ['before its comment', isEscalation, false],
  ['before its webhook', isEscalation, true],
  ['once it is closed', status('It was not healthy'), true],
])('a failed deployment that is killed %s is escalated once', async (_, matcher, after) => {
  const webhook = await startWebhook();
  const { shop, github } = await runningShop();
  const [sick, next] = [shop.merge('sick'), shop.merge()];
  const hold = github.hold(matcher, { after });
  const killed = startDeploying(shop, sick, webhook.env);
  await hold.reached;
  await killed.kill();
  letTimePass(shop);
  expect(await deploy(shop, next, 'staging', { ...webhook.env, XDG_STATE_HOME: tempFolder() })).toMatchObject({
    exit: 0,
  });
  expect([sick, next].map(({ number }) => escalationsOn(shop.stage, number))).toMatchObject([
    [{ rule: 'deploy-failed', webhook: 'sent' }],
    [],
  ]);
  expect(webhook.texts()).toEqual([expect.stringContaining(`${sick.commit.slice(0, 7)} to staging failed`)]);
});

test('a token that may not make the label still comments', async () => {
  const shop = await openShop();
  const sick = shop.merge('sick');
  shop.stage.github.fail('issues.createLabel', { status: 403 });
  await deploy(shop, sick);
  expect(escalationsOn(shop.stage, sick.number)).toMatchObject([{ rule: 'rollback-failed' }]);
});

test('an interrupted deployment that proves unhealthy is escalated on its own pull request', async () => {
  const { shop, github } = await runningShop();
  const [sick, next] = [shop.merge('sick'), shop.merge()];
  const hold = github.hold(status('Checking'), { after: true });
  const killed = startDeploying(shop, sick);
  await hold.reached;
  await killed.kill();
  expect(await deploy(shop, next)).toMatchObject({ exit: 0 });
  expect(escalationsOn(shop.stage, sick.number)).toMatchObject([
    { rule: 'deploy-failed', body: expect.stringContaining(`${sick.commit.slice(0, 7)} to staging failed`) },
  ]);
});
