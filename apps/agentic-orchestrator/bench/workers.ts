import assert from 'node:assert';
import { type Row, timed, times } from '@troika-mcp/testkit/bench';
import { Cluster, postgresAvailable } from '@troika-mcp/testkit/postgres';
import { Stage } from '../test/stage/stage.ts';
import { Worker } from '../test/workers/worker.ts';

const ISSUES = 24;
const TURN_MS = 2000;
const TURNS_PER_ISSUE = 6;

/** The whole `run` command on all issues, with workers that are waiting on their default settings. */
async function runTime(cluster: Cluster, workerCount: number): Promise<number> {
  const stage = await Stage.start();
  stage.env = { AGENTIC_DATABASE_URL: await cluster.newDatabase() };
  const issues = Array.from({ length: ISSUES }, (_, index) => index + 1);
  for (const number of issues.slice(1))
    stage.github.as('reader').openIssue({ title: `Issue ${number}`, body: 'Do it.' });
  const workers = await Promise.all(Array.from({ length: workerCount }, () => Worker.start(stage)));
  try {
    stage.model.delayMs = TURN_MS;
    const time = await timed(async () => {
      const { status, stdout } = await stage.cli(['run', ...issues.map(String)]);
      assert.equal(status, 0, stdout);
    });
    assert.deepEqual([stage.github.pulls.length, stage.model.requests.length], [ISSUES, ISSUES * TURNS_PER_ISSUE]);
    return time;
  } finally {
    await Promise.all(workers.map((worker) => worker.end()));
    await stage.close();
  }
}

export async function benchWorkers(report: (row: Row) => void): Promise<void> {
  const row = { measure: `${ISSUES} issues, 2 s a turn: 1 worker / 4 workers`, target: 'at least 3x' };
  if (!postgresAvailable('the workers benchmark')) return report({ ...row, result: 'PostgreSQL is not installed' });
  const cluster = await Cluster.start();
  try {
    const [four, one] = [await runTime(cluster, 4), await runTime(cluster, 1)];
    const result = `${(one / 1000).toFixed(1)} s / ${(four / 1000).toFixed(1)} s = ${times(one / four)}`;
    report({ ...row, result, met: one / four >= 3 });
  } finally {
    await cluster.stop();
  }
}
