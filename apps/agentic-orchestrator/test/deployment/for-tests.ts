import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { command } from '../stage/for-tests.ts';
import { Shop, type ShopOptions } from './shop.ts';

export async function openShop(options?: ShopOptions) {
  const shop = await Shop.start(options);
  onTestFinished(async () => {
    await shop.close();
    expect(shop.stage.github.problems).toEqual([]);
  });
  return shop;
}

/** With no model key: deploying needs none. */
export const deploy = (shop: Shop, { number }, environment = 'staging', env = {}) =>
  command(shop.stage, ['deploy', `${number}`, '--environment', environment], { ANTHROPIC_API_KEY: undefined, ...env });

/** A shop with one healthy version on staging. */
export async function runningShop(options?: ShopOptions) {
  const shop = await openShop(options);
  const first = shop.merge();
  expect(await deploy(shop, first)).toMatchObject({ status: 'success' });
  return { shop, first, github: shop.stage.github };
}

/** A deployment to staging in a process that the test can watch and end. */
export function startDeploying(shop: Shop, { number }, more = {}) {
  const { args, cwd, env } = shop.stage.launch(['deploy', `${number}`, '--environment', 'staging'], more);
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env } });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  const exit = once(child, 'close').then(([code]) => code);
  onTestFinished(() => void child.kill('SIGKILL'));
  return { exit, printed: () => printed, kill: (signal: NodeJS.Signals = 'SIGKILL') => child.kill(signal) && exit };
}

/** Matches the request that posts a status. */
export const status = (start: string) => (request) =>
  request.operation === 'repos.createDeploymentStatus' && request.args.description.startsWith(start);

/** Makes it ten minutes since anything was heard of any deployment. */
export function letTimePass({ stage }: Shop) {
  for (const { deployment, statuses } of stage.github.repo.deployments) {
    for (const item of [deployment, ...statuses]) {
      item.created_at = new Date(Date.parse(item.created_at) - 600_000).toISOString();
    }
  }
}
