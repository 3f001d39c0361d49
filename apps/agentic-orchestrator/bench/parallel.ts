import assert from 'node:assert';
import { type Row, timed, times } from '@troika-mcp/testkit/bench';
import { call, type Parts, plan, taskOf, turns, write } from '../test/stage/script.ts';
import { Stage, tinyProject } from '../test/stage/stage.ts';

const TURN_MS = 2000;

const parts: Parts = {
  coordinator: () => plan({ a: [], b: [], c: [], d: [] }),
  codegen: (request) =>
    turns(call('read', { path: 'README.md' }), write({ [`${taskOf(request)}.txt`]: 'one\n' }))(request),
};

/** The whole `codegen` command, from its start to its checks, on a plan of four tasks of three turns each. */
async function codingTime(parallelTasks: number): Promise<number> {
  const stage = await Stage.start({ files: tinyProject({ limits: { parallelTasks } }), parts });
  await stage.cli(['plan', '1']);
  stage.model.delayMs = TURN_MS;
  const time = await timed(async () => assert.equal((await stage.cli(['codegen', '1'])).status, 0));
  assert.equal(stage.asked('codegen').length, 12);
  await stage.close();
  return time;
}

export async function benchParallel(report: (row: Row) => void): Promise<void> {
  const [atOnce, inTurn] = [await codingTime(4), await codingTime(1)];
  report({
    measure: 'Four independent tasks, 2 s a turn: one after another / at once',
    result: `${(inTurn / 1000).toFixed(1)} s / ${(atOnce / 1000).toFixed(1)} s = ${times(inTurn / atOnce)}`,
    target: 'at least 3x',
    met: inTurn / atOnce >= 3,
  });
}
