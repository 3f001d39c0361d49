import assert from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import { alternate, median, ms, type Row, timed, times } from '@troika-mcp/testkit/bench';
import { type Contestant, startOurs, startPeer } from './contestants.ts';

const ROUNDS = 8;
const CALLS_PER_ROUND = 40;

async function echoes(contestant: Contestant, pauseMs: number): Promise<number[]> {
  const samples: number[] = [];
  await delay(50);
  for (let call = 0; call < CALLS_PER_ROUND; call++) {
    samples.push(await timed(async () => assert.match((await contestant.run('echo', 'hi')).text, /\bhi\b/)));
    if (pauseMs > 0) await delay(pauseMs);
  }
  return samples;
}

async function compare<Name extends string>(
  contestants: Record<Name, Contestant>,
  pauseMs: number,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contestant>(contestants).map(([name, each]) => [name, () => echoes(each, pauseMs)]);
  return alternate(ROUNDS, Object.fromEntries(entries));
}

export async function benchCalls(report: (row: Row) => void): Promise<void> {
  const all = {
    ours: await startOurs(),
    bash: await startPeer('bash-command-mcp'),
    commands: await startPeer('mcp-server-commands'),
  };
  for (const [pace, pauseMs, limit] of [
    ['20 ms apart', 20, 0.5],
    ['back to back', 0, 1],
  ] as const) {
    const { ours, bash, commands } = await compare(all, pauseMs);
    const ratio = ours / Math.min(bash, commands);
    report({
      measure: `\`/bin/echo hi\`, ${pace}`,
      result: `${ms(ours)}; bash-command-mcp ${ms(bash)}, mcp-server-commands ${ms(commands)}: ${times(ratio)}`,
      target: `at most ${limit}x the faster peer`,
      met: ratio <= limit,
    });
  }
  await Promise.all(Object.values(all).map(({ client }) => client.kill('SIGTERM')));
}

export async function benchSandbox(report: (row: Row) => void): Promise<void> {
  const both = { free: await startOurs(), confined: await startOurs('--sandbox') };
  const trial = await both.confined.run('echo', 'hi');
  for (const [pace, pauseMs] of [
    ['20 ms apart', 20],
    ['back to back', 0],
  ] as const) {
    const row = { measure: `\`/bin/echo hi\` under \`--sandbox\`, ${pace}`, target: 'at most 1.5x unconfined' };
    const time = trial.isError ? undefined : await compare(both, pauseMs);
    const ratio = time && time.confined / time.free;
    const result = time && `${ms(time.confined)}; unconfined ${ms(time.free)}: ${times(ratio as number)}`;
    report({ ...row, result: result ?? 'no sandbox here', met: ratio === undefined ? undefined : ratio <= 1.5 });
  }
  await Promise.all(Object.values(both).map(({ client }) => client.close()));
}

export async function benchParallel(report: (row: Row) => void): Promise<void> {
  const ours = await startOurs();
  const samples: number[] = [];
  for (let round = 0; round < 3; round++) {
    await delay(200);
    const burst = async (): Promise<void> => {
      await Promise.all(Array.from({ length: 32 }, () => ours.run('sleep', '1')));
      assert.equal((await ours.client.call('await')).text.match(/exit 0/g)?.length, 32);
    };
    samples.push(await timed(burst));
  }
  const time = median(samples);
  report({
    measure: '32 calls of `sleep 1`, then `await`',
    result: ms(time),
    target: 'under 1300 ms',
    met: time < 1300,
  });
  await ours.client.close();
}
