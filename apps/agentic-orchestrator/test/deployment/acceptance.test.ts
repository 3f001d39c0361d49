import { expect, test } from 'vitest';
import { command, run } from '../stage/for-tests.ts';
import { deploy, openShop, runningShop } from './for-tests.ts';

const refusal = async (...args: Parameters<typeof deploy>) => (await deploy(...args)).error?.split(':')[0];

test('staging takes only a head that someone with write access approves of now', async () => {
  const shop = await openShop();
  const { github } = shop.stage;
  const pull = shop.propose();
  const maintainer = github.as('maintainer');
  for (const login of ['reader', 'stranger']) github.as(login).approve(pull.number);
  expect(await refusal(shop, pull)).toBe('NOT_ACCEPTED');

  maintainer.approve(pull.number);
  const head = github.as('developer').commit({ 'later.md': 'unseen' }, { branch: 'change-1' });
  expect(await refusal(shop, pull)).toBe('NOT_ACCEPTED');

  maintainer.approve(pull.number);
  maintainer.review(pull.number, { event: 'REQUEST_CHANGES', body: 'On second thoughts, no.' });
  expect(await refusal(shop, pull)).toBe('NOT_ACCEPTED');
  expect([...github.writes, ...shop.staging.deployed]).toEqual([]);

  maintainer.approve(pull.number);
  maintainer.review(pull.number, { body: 'Nice.' });
  expect(await deploy(shop, pull)).toMatchObject({ exit: 0, commit: head });
  expect(await refusal(shop, pull, 'production')).toBe('NOT_ACCEPTED');

  // What was healthy on staging is the head, not the merge.
  const merge = maintainer.merge(pull.number, 'squash');
  expect(await refusal(shop, pull, 'production')).toBe('NOT_STAGED');
  expect(await deploy(shop, pull)).toMatchObject({ exit: 0, commit: merge });
});

test('production takes a merge commit that has been healthy on staging, even if staging has moved on', async () => {
  const { shop, first } = await runningShop();
  const [second, bad] = [shop.merge(), shop.merge('sick')];
  for (const pull of [second, bad]) await deploy(shop, pull);
  expect(await refusal(shop, bad, 'production')).toBe('NOT_STAGED');
  expect(await deploy(shop, first, 'production')).toMatchObject({ exit: 0, deployment_url: shop.production.url });
  expect(shop.production.deployed).toEqual([first.commit]);
});

test('without a staging, production needs only the merge', async () => {
  const shop = await openShop({ staging: false });
  const pull = shop.merge();
  expect(await refusal(shop, pull)).toBe('NO_ENVIRONMENT');
  expect(await deploy(shop, pull, 'production')).toMatchObject({ exit: 0 });
});

test("the commands are the default branch's, and other pull requests are refused by name", async () => {
  const shop = await openShop();
  const { github } = shop.stage;
  const [developer, maintainer] = [github.as('developer'), github.as('maintainer')];
  const own = { environments: { staging: shop.staging.settings({ deploy: 'exit 9' }) } };
  const pull = shop.propose('healthy', { '.agentic/config.json': own });
  maintainer.approve(pull.number);
  expect(await deploy(shop, pull)).toMatchObject({ exit: 0 });

  developer.commit({ 'side.md': 'side' }, { branch: 'side' });
  const sideways = developer.openPull({ head: 'side', base: 'change-1' });
  developer.merge(sideways.number);
  expect(await refusal(shop, sideways)).toBe('WRONG_BRANCH');

  maintainer.call('pulls.update', { pull_number: pull.number, state: 'closed' });
  expect(await refusal(shop, pull)).toBe('PULL_CLOSED');
  expect(await refusal(shop, { number: 1 })).toBe('NO_PULL');
  expect((await shop.stage.cli(['deploy', '2'])).stderr).toContain('--environment');
});

test('a commit that is older than what is live, or lacks its merges, is refused on any machine', async () => {
  const shop = await openShop();
  const [older, behind, newer] = [shop.merge(), shop.propose(), shop.merge()];
  shop.stage.github.as('maintainer').approve(behind.number);
  await deploy(shop, newer);
  const elsewhere = { XDG_STATE_HOME: `${shop.stage.state}/elsewhere` };
  expect(await refusal(shop, older, 'staging', elsewhere)).toBe('OLDER_THAN_LIVE');
  expect(await refusal(shop, behind, 'staging', elsewhere)).toBe('BEHIND_LIVE');
  expect(shop.records).toEqual([[newer.commit, 'success']]);
});

test('what the app says is live counts, though GitHub has no record of it', async () => {
  const shop = await openShop({ staging: { health: { version: '/version' } } });
  const [older, newer] = [shop.merge(), shop.merge()];
  await deploy(shop, newer);
  shop.stage.github.repo.deployments.length = 0;
  expect(await refusal(shop, older)).toBe('OLDER_THAN_LIVE');
});

test('a run waits for a person, goes on to staging when run again, and never to production', async () => {
  const shop = await openShop();
  const { stage } = shop;
  const maintainer = stage.github.as('maintainer');
  const waiting = { status: 'waiting', summary: expect.stringContaining('waits to be merged, or approved') };
  expect(await run(stage)).toMatchObject({ exit: 0, status: 'published', deployment: waiting });

  maintainer.approve(2);
  expect((await run(stage, ['--dry-run'])).deployment).toBeUndefined();
  const head = stage.github.pulls[0].head.sha;
  expect(await run(stage)).toMatchObject({ exit: 0, deployment: { status: 'success', commit: head } });
  const merge = maintainer.merge(2);
  expect(await run(stage)).toMatchObject({ exit: 0, status: 'merged', deployment: { commit: merge } });

  const later = shop.merge();
  await deploy(shop, later);
  expect(await run(stage)).toMatchObject({ exit: 0, deployment: { status: 'superseded' } });
  expect(shop.staging.deployed).toEqual([head, merge, later.commit]);
  expect(shop.production.deployed).toEqual([]);

  const { agents } = await command(stage, ['kpi']);
  expect(agents.find(({ agent }) => /deployment/i.test(agent))).toMatchObject({ runs: 3 });
});
