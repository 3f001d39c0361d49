import { expect, test } from 'vitest';
import { deploy, runningShop } from './for-tests.ts';

const telling = { staging: { health: { version: '/version' } } };

async function deployUnrecorded(shop, pull) {
  const { deployments } = shop.stage.github.repo;
  expect(await deploy(shop, pull)).toMatchObject({ exit: 0 });
  deployments.pop();
}

test('a fix that was deployed by other means is what a failure falls back to', async () => {
  const { shop, first } = await runningShop(telling);
  const fix = shop.merge();
  await deployUnrecorded(shop, fix);
  const [unbuildable, sick] = [shop.merge('unbuildable'), shop.merge('sick')];
  expect(await deploy(shop, unbuildable)).toMatchObject({ rollback: 'not_needed', live_commit: fix.commit });
  expect(await deploy(shop, sick)).toMatchObject({ rollback: 'succeeded', live_commit: fix.commit });
  expect(shop.staging.deployed).toEqual([first, fix, unbuildable, sick, fix].map(({ commit }) => commit));
});

test("an app's word does not get a commit from outside the branch deployed", async () => {
  const { shop, first, github } = await runningShop(telling);
  const unmerged = shop.propose();
  github.as('maintainer').approve(unmerged.number);
  await deployUnrecorded(shop, unmerged);
  expect(await deploy(shop, shop.merge('sick'))).toMatchObject({ rollback: 'succeeded', live_commit: first.commit });
});
