import assert from 'node:assert';
import { StdioClient } from '@troika-mcp/testkit';
import { median, ms, type Row, timed } from '@troika-mcp/testkit/bench';
import { Shop } from '../test/deployment/shop.ts';
import { finished } from '../test/stage/finished.ts';
import { grow } from './agents.ts';

const ROUNDS = 5;
/** The target for the mean time of a real deployment. */
const KPI_MS = 120_000;

/** The app is up and the command is `true`, so what is left is our own time, and the stand-in's. */
async function measure(shop: Shop, size: string, report: (row: Row) => void): Promise<void> {
  const { stage } = shop;
  const client = await StdioClient.connect(stage.launch());
  const overMcp = async (pr_number: number): Promise<void> => {
    const { text } = await finished(client, 'agentic_deployment_execute', { pr_number, environment: 'staging' });
    assert.match(text, /"status":"success".*"already_live":false/);
  };
  const asCommand = async (number: number): Promise<void> => {
    const { status, stderr } = await stage.cli(['deploy', `${number}`, '--environment', 'staging']);
    assert.equal(status, 0, stderr);
  };
  const [mcp, cli]: [number[], number[]] = [[], []];
  // The first round makes the clone and starts the app, and is not counted.
  await overMcp(shop.merge().number);
  for (let round = 0; round < ROUNDS * 2; round++) {
    const { number } = shop.merge('healthy', { 'deploy.sh': 'true' });
    const [samples, deploy] = round % 2 === 0 ? [mcp, overMcp] : [cli, asCommand];
    samples.push(await timed(() => deploy(number)));
  }
  await client.close();
  report({
    measure: `Deployment agent, ${size}: over MCP / as a command`,
    result: `${ms(median(mcp))} / ${ms(median(cli))}`,
    target: `under ${ms(KPI_MS / 10)}`,
    met: Math.max(median(mcp), median(cli)) < KPI_MS / 10,
  });
}

export async function benchDeployment(report: (row: Row) => void): Promise<void> {
  for (const isLarge of [false, true]) {
    const shop = await Shop.start();
    await measure(shop, isLarge ? grow(shop.stage) : '5 files', report).finally(() => shop.close());
  }
}
