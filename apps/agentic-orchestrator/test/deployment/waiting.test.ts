import { tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DeploymentRecord } from '../../src/deployment/deployment-record.ts';
import { readStanding } from '../../src/deployment/ledger.ts';
import { GitHub } from '../../src/github/github.ts';
import { command } from '../stage/for-tests.ts';
import { letTimePass, openShop, startDeploying, status } from './for-tests.ts';

/** `pull` waits on another machine for `ahead`, until the function that is returned lets that one end. */
async function queueBehind(shop, ahead, pull) {
  const hold = shop.stage.github.hold(status('Healthy'));
  startDeploying(shop, ahead);
  await hold.reached;
  const machine = { XDG_STATE_HOME: tempFolder() };
  const waiting = startDeploying(shop, pull, machine);
  await expect.poll(waiting.printed).toContain('waiting for another deployment');
  return async () => {
    hold.release();
    await waiting.exit;
    return { printed: waiting.printed(), machine };
  };
}

test('an approval that is withdrawn during the wait no longer counts', async () => {
  const shop = await openShop();
  const [ahead, pull] = [shop.merge(), shop.propose()];
  const maintainer = shop.stage.github.as('maintainer');
  maintainer.approve(pull.number);
  const goOn = await queueBehind(shop, ahead, pull);
  maintainer.review(pull.number, { event: 'REQUEST_CHANGES', body: 'Not this one.' });
  expect((await goOn()).printed).toContain('NOT_ACCEPTED');
  expect(shop.staging.deployed).toEqual([ahead.commit]);
});

test('a commit that is overtaken during the wait is no failure in the KPIs', async () => {
  const shop = await openShop();
  const [older, newer] = [shop.merge(), shop.merge()];
  const { printed, machine } = await (await queueBehind(shop, newer, older))();
  expect(printed).toContain('OLDER_THAN_LIVE');
  expect((await command(shop.stage, ['kpi'], machine)).agents[5]).toMatchObject({ runs: 0, failed: 0 });
});

test('the heartbeat keeps the turn, and tells a holder that has lost it', async () => {
  const shop = await openShop();
  const { token, env, repo } = shop.stage.github;
  const github = new GitHub({
    ...{ token, apiUrl: env.GITHUB_API_URL, repository: { owner: 'example', repo: 'shop' } },
    ...{ signal: new AbortController().signal, async permitWrite() {} },
  });
  const site = { name: 'staging', settings: shop.staging.settings(), session: { github } };
  const record = await DeploymentRecord.create(site, shop.merge().commit, 'A test', { version: 1, run: 'one' });
  await record.begin({ phase: 'deploying' });
  const state = async () => (await readStanding(github, record.id, record.createdAt)).state;
  letTimePass(shop);
  expect(await state()).toBe('abandoned');

  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const onLost = vi.fn();
  record.keepAlive(onLost);
  vi.advanceTimersByTime(30_000);
  await expect.poll(state).toBe('open');

  await new DeploymentRecord(site, { ...record, phase: 'deploying' }).close('failure', 'Taken over');
  vi.advanceTimersByTime(30_000);
  await expect.poll(() => onLost.mock.lastCall).toMatchObject([{ code: 'LEASE_LOST' }]);
  expect(repo.deployments[0].statuses.at(-1).state).toBe('failure');
});
