import { tempFolder } from '@troika-mcp/testkit';
import { postgresAvailable } from '@troika-mcp/testkit/postgres';
import { describe, expect, test } from 'vitest';
import { command } from '../stage/for-tests.ts';
import { call, plan, taskOf, turns, write } from '../stage/script.ts';
import { expectOnePullEach, holdSteps, queue, runsOf, setUpTeam, startWorker, stepOf, useCluster } from './team.ts';

// Task b reads what task a wrote, so it fails where the commit of a is missing.
const parts = {
  coordinator: () => plan({ a: [], b: ['a'] }),
  codegen: (request) =>
    turns(taskOf(request) === 'a' ? write({ 'a.txt': 'one\n' }) : call('run', { command: 'cat a.txt >> b.txt' }))(
      request,
    ),
};
const STEPS = ['issue', 'coordinator', 'a0', 'a1', 'b0', 'b1', 'review', 'pr'];
const stepsOf = (stage, issue) =>
  stage.model.requests.map(stepOf).flatMap((step) => (step.startsWith(`${issue} `) ? step.slice(2) : []));
const repeating = (...twice) => STEPS.flatMap((step) => (twice.includes(step) ? [step, step] : step));
const statuses = (runs) => runs.map(({ status, error }) => error ?? status);

describe.skipIf(!postgresAvailable("the workers' fault tests"))('workers', () => {
  const cluster = useCluster();

  test('of three, one is killed and one paused past its lease: each issue gets one pull request', async () => {
    const { stage, connect, sql } = await setUpTeam(cluster(), 4);
    const held = holdSteps(stage, ['1 b0', '2 b0', '3 b0'], parts);
    const [killed, paused, healthy] = await Promise.all(
      ['60', '4', '60'].map((lease) => startWorker(stage, ['--concurrency', '1', '--lease-seconds', lease])),
    );
    const client = await connect();
    const id = await queue(client, [1, 2, 3, 4]);
    await held.reached;
    paused.signal('SIGSTOP');
    await killed.end();
    held.release();

    expect(statuses(await runsOf(client, id))).toEqual(Array(4).fill('published'));
    expect(healthy.taken.toSorted()).toEqual([1, 2, 3, 4]);
    for (const issue of [1, 2, 3, 4]) {
      const wasLost = [...killed.taken, ...paused.taken].includes(issue);
      expect(stepsOf(stage, issue)).toEqual(wasLost ? repeating('b0') : STEPS);
      expect(stage.github.file(`agentic/${issue}-issue-${issue}`, 'b.txt')).toBe('one\n');
    }

    // The paused worker wakes with the model's answer in hand.
    const tables = ['runs', 'steps', 'results', 'commits', 'queued_runs', 'job_lines'];
    const dump = tables.map((table) => `select t::text from ${table} t`).join(' union all ');
    const written = async () => [await sql(`${dump} order by 1`), stage.github.writes.length];
    const before = await written();
    paused.signal('SIGCONT');
    await expect
      .poll(() => paused.logged('run-lost'))
      .toMatchObject([{ message: expect.stringMatching(/^LEASE_LOST/) }]);
    expect(await paused.end('SIGTERM')).toBe(0);
    expect(await written()).toEqual(before);
    expectOnePullEach(stage, [1, 2, 3, 4]);
    expect(await sql('select (select count(*) from commits) + (select count(*) from job)')).toBe('0');
  }, 120_000);

  test('a run passes through four clones, and a restart is made once', async () => {
    const { stage, connect } = await setUpTeam(cluster());
    const client = await connect();
    const id = await queue(client, [1], { restart: true });
    for (const [step, signal] of [
      ['b0', 'SIGTERM'],
      ['review', 'SIGKILL'],
    ]) {
      const { reached } = holdSteps(stage, [`1 ${step}`], parts);
      const worker = await startWorker(stage);
      await reached;
      expect(await worker.end(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
    }
    const opened = stage.github.hold('pulls.create', { after: true });
    const third = await startWorker(stage);
    await opened.reached;
    await third.end();
    await startWorker(stage);

    expect(statuses(await runsOf(client, id))).toEqual(['published']);
    expect(stepsOf(stage, 1)).toEqual(repeating('b0', 'review'));
    expectOnePullEach(stage, [1]);
    const { text } = await client.call('agentic_output', { id, grep: 'queued again' });
    expect(text.match(/worker was \w+/g)).toEqual(['worker was stopped', 'worker was lost', 'worker was lost']);
  }, 120_000);

  test('a run that keeps losing its workers is given up', async () => {
    const { stage, connect, sql } = await setUpTeam(cluster());
    const { reached } = holdSteps(stage, ['1 issue']);
    const [client, worker] = await Promise.all([connect(), startWorker(stage)]);
    const id = await queue(client, [1]);
    await reached;
    await sql('update queued_runs set losses = 3');
    await worker.end();
    expect(statuses(await runsOf(client, id))).toEqual([expect.stringMatching(/^WORKERS_LOST: 4 workers/)]);
  });

  test('the database crashes and restarts, twice, under two workers and a waiting client', async () => {
    const { stage, connect } = await setUpTeam(cluster(), 5);
    const held = holdSteps(stage, ['1 a1', '2 b0'], parts);
    const workers = await Promise.all([1, 2].map(() => startWorker(stage, ['--concurrency', '2'])));
    const client = await connect();
    const id = await queue(client, [1, 2, 3, 4, 5]);
    const runs = runsOf(await connect(), id);
    await held.reached;
    await cluster().halt('immediate');
    held.release();
    await cluster().resume();
    await expect.poll(() => stage.github.pulls.length).toBeGreaterThan(1);
    await cluster().halt('fast');
    await cluster().resume();

    expect(statuses(await runs)).toEqual(Array(5).fill('published'));
    expect(statuses(await runsOf(client, id))).toEqual(Array(5).fill('published'));
    expectOnePullEach(stage, [1, 2, 3, 4, 5]);
    expect(await Promise.all(workers.map((worker) => worker.end('SIGTERM')))).toEqual([0, 0]);
    expect(JSON.stringify([workers.map(({ events }) => events), client.stderr])).not.toContain(cluster().password);
  }, 120_000);

  test('eight processes migrate an empty database at once, and workers on one machine get a clone each', async () => {
    const { stage, sql } = await setUpTeam(cluster(), 2);
    const machine = tempFolder();
    const [workers, results] = await Promise.all([
      Promise.all([1, 2, 3].map(() => startWorker(stage, [], machine))),
      Promise.all([['run', '1'], ['run', '2'], ['kpi'], ['kpi'], ['kpi']].map((args) => command(stage, args))),
    ]);
    expect(results.map(({ exit }) => exit)).toEqual([0, 0, 0, 0, 0]);
    expect(await sql('select (select count(*) from migrations), (select count(*) from version)')).toBe('2|1');
    expectOnePullEach(stage, [1, 2]);

    const folderOf = (worker) => worker.logged('worker-ready')[0].folder;
    expect(new Set(workers.map(folderOf)).size).toBe(3);
    await workers[1].end();
    expect(folderOf(await startWorker(stage, [], machine))).toBe(folderOf(workers[1]));
    expect((await command(stage, ['show', '1'], { XDG_STATE_HOME: machine })).transcripts).toHaveLength(1);
  }, 120_000);
});
