import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { job } from '../actions/job.ts';
import { deploy, letTimePass, openShop, startDeploying, status } from './for-tests.ts';

const WORKFLOW = 'on:\n  workflow_dispatch:\n    inputs:\n      commit: { required: true }\n      environment: {}\n';

/** Its workflow runs the shop's deploy command on the commit that it is given, after `gate`. */
async function shopWithWorkflow(settings = {}) {
  const staging = { deploy: { workflow: 'deploy.yml' }, ...settings };
  const shop = await openShop({ staging, files: { '.github/workflows/deploy.yml': WORKFLOW } });
  const { github } = shop.stage;
  const runner = { gate: Promise.resolve(), atOnce: 0, mostAtOnce: 0 };
  github.repo.settings.workflow = async ({ inputs }) => {
    runner.mostAtOnce = Math.max(runner.mostAtOnce, ++runner.atOnce);
    await runner.gate;
    const line = `git checkout -q $AGENTIC_COMMIT && ${shop.staging.settings().deploy} >/dev/null 2>&1`;
    const env = { ...process.env, AGENTIC_COMMIT: `${inputs.commit}` };
    await promisify(execFile)('sh', ['-c', line], { cwd: github.checkout(), env }).finally(() => runner.atOnce--);
  };
  return { shop, github, runner };
}

test('a workflow is given the exact commit, and a failed one is rolled back by another dispatch', async () => {
  const { shop, github } = await shopWithWorkflow();
  const [first, bad] = [shop.merge(), shop.merge('unbuildable')];
  expect(await deploy(shop, first)).toMatchObject({ exit: 0 });
  const [{ inputs, run }] = github.repo.dispatches;
  expect(inputs).toEqual({ commit: first.commit, environment: 'staging' });
  expect(github.repo.deployments[0].statuses.at(-1).log_url).toBe(run.html_url);

  const result = await deploy(shop, bad);
  expect(result).toMatchObject({ exit: 1, rollback: 'succeeded', log: github.repo.dispatches[1].run.html_url });
  expect(shop.staging.deployed).toEqual([first.commit, bad.commit, first.commit]);
});

test('a fresh runner waits for the workflow that a killed one dispatched', async () => {
  const { shop, github, runner } = await shopWithWorkflow();
  const pull = shop.merge();
  let open: () => void;
  runner.gate = new Promise((resolve) => (open = resolve));
  const hold = github.hold(status('Deploying in run'), { after: true });
  const killed = startDeploying(shop, pull);
  await hold.reached;
  await killed.kill();
  letTimePass(shop);

  const next = startDeploying(shop, pull, { XDG_STATE_HOME: tempFolder() });
  await expect.poll(next.printed).toContain('looking at what is live');
  open();
  expect(await next.exit).toBe(0);
  expect(github.repo.dispatches).toHaveLength(1);
});

test('after a lost answer, the next dispatch waits for the run that may have started', async () => {
  const { shop, github, runner } = await shopWithWorkflow();
  const look = github.hold('actions.getWorkflowRun');
  runner.gate = look.reached.then(look.release);
  github.fail('actions.createWorkflowDispatch', { after: true });
  expect(await deploy(shop, shop.merge())).toMatchObject({ exit: 0 });
  expect(runner.mostAtOnce).toBe(1);
});

test('a run that is not listed at once is waited for, and one that was deleted holds nothing up', async () => {
  const { shop, github } = await shopWithWorkflow();
  github.fail('actions.getWorkflowRun', { status: 404 });
  expect(await deploy(shop, shop.merge())).toMatchObject({ exit: 0 });

  const hold = github.hold(status('Checking'));
  const killed = startDeploying(shop, shop.merge());
  await hold.reached;
  await killed.kill();
  github.repo.dispatches.length = 0;
  expect(await deploy(shop, shop.merge())).toMatchObject({ exit: 0 });
});

test('a dispatch that names no run is not taken for a deployment', async () => {
  const { shop, github } = await shopWithWorkflow();
  github.fail('actions.createWorkflowDispatch', { status: 204 });
  expect((await deploy(shop, shop.merge())).error).toContain('did not say as which run');
});

test("a workflow that takes too long is cancelled, with its job's permissions", async () => {
  const { shop, github, runner } = await shopWithWorkflow({ timeoutMinutes: 0.005 });
  runner.gate = new Promise(() => {});
  const trigger = { sender: 'maintainer', inputs: { pr_number: shop.merge().number, environment: 'staging' } };
  expect((await job(shop.stage, 'workflow_dispatch', trigger, ['--only', 'deployment'])).summary).toContain(
    'did not end within',
  );
  expect(github.repo.dispatches[0].run.conclusion).toBe('cancelled');
});

test('a dispatch that GitHub refuses has touched nothing', async () => {
  const { shop, github } = await shopWithWorkflow({ deploy: { workflow: 'deploy.yml', inputs: { sha: '{commit}' } } });
  expect((await deploy(shop, shop.merge())).error).toContain('Unexpected inputs provided: ["sha"]');
  expect(github.repo.deployments[0].statuses.at(-1)).toMatchObject({ state: 'error', description: 'Not started' });
});
