import assert from 'node:assert';
import { connectRealClient } from '@troika-mcp/testkit';
import { Shop } from '../test/deployment/shop.ts';
import { finished } from '../test/stage/finished.ts';
import { show } from './repaired-run.ts';

/** A real app on loopback is deployed only once it is accepted, and a version that is not healthy is rolled back. */
export async function demoDeployment(): Promise<void> {
  const shop = await Shop.start();
  const client = await connectRealClient(shop.stage.launch());
  const deploy = async (why: string, pr_number: number, environment: string, expected: RegExp): Promise<void> => {
    const args = { pr_number, environment };
    const { text } = await finished(client, 'agentic_deployment_execute', args);
    assert.match(text, expected);
    show(`${why}\n> agentic_deployment_execute ${JSON.stringify(args)}`, /"summary":"([^"]+)"/.exec(text)?.[1] ?? text);
  };
  try {
    console.log('\n### Deployment: the app, its deploy command and its health checks are real');
    const { number } = shop.propose();
    await deploy('Nobody has accepted this pull request yet.', number, 'staging', /NOT_ACCEPTED/);
    const good = shop.stage.github.as('maintainer').merge(number);
    await deploy('A maintainer merges it.', number, 'staging', /"status":"success"/);
    await deploy('Its commit has been healthy on staging.', number, 'production', /"status":"success"/);
    await deploy('The next version answers 503.', shop.merge('sick').number, 'staging', /"rollback":"succeeded"/);
    assert(await shop.staging.isServing(good));

    const records = shop.stage.github.repo.deployments.map(
      ({ deployment: { environment, sha, description }, statuses }) =>
        [environment.padEnd(10), sha.slice(0, 7), statuses.at(-1)?.state.padEnd(8), description].join('  '),
    );
    show('Deployments on GitHub:', records.join('\n'));
  } finally {
    await client.close();
    await shop.close();
  }
}
