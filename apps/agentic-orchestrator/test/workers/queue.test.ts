import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { StdioClient, tempFolder } from '@troika-mcp/testkit';
import { postgresAvailable } from '@troika-mcp/testkit/postgres';
import { describe, expect, test } from 'vitest';
import { command, run, setUp } from '../stage/for-tests.ts';
import { analysis, call, turns, write } from '../stage/script.ts';
import { tinyProject } from '../stage/stage.ts';
import { expectOnePullEach, holdSteps, queue, runsOf, setUpTeam, startWorker, useCluster } from './team.ts';

const said = async (client, tool, args = {}) => (await client.call(`agentic_${tool}`, args)).text;

test('a worker without a database says what it needs', async () => {
  const { status, stdout } = await (await setUp()).cli(['worker']);
  expect([status, stdout]).toEqual([1, expect.stringContaining('AGENTIC_DATABASE_URL is not set')]);
});

describe.skipIf(!postgresAvailable("the queue's tests"))('the queue', () => {
  const cluster = useCluster();

  test('is taken by priority label, and then in the order asked', async () => {
    const { stage, connect } = await setUpTeam(cluster(), 6, {
      files: tinyProject({ labels: { priority: { P0: 'Fire' } } }),
      parts: { issue: () => analysis({ ai_executable: false, questions: ['Why?'] }) },
    });
    const maintainer = stage.github.as('maintainer');
    for (const [issue, label] of [
      [1, '➡️P3-低'],
      [5, 'fire'],
      [6, '➡️P1-高'],
    ])
      maintainer.label(issue, label);
    const client = await connect();
    const ids = [await queue(client, [1, 4, 2, 99]), await queue(client, [3, 6, 5, 4])];
    const worker = await startWorker(stage, ['--concurrency', '1']);

    const [first, second] = [await runsOf(client, ids[0]), await runsOf(client, ids[1])];
    expect(worker.taken).toEqual([5, 6, 4, 2, 3, 1]);
    expect(first[3].error).toMatch(/^GITHUB_ERROR: GitHub answered 404/);
    expect(second[3].error).toContain(`BUSY: Issue #4 is queued already, as ${ids[0]}.`);
  });

  test('a job outlives the server that queued it, and any machine sees it, waits for it and has its KPIs', async () => {
    const { stage, connect } = await setUpTeam(cluster());
    const state = tempFolder();
    const first = await connect(state);
    const id = await queue(first, [1]);
    await first.close();

    const other = await connect();
    expect(await said(other, 'status')).toMatch(
      new RegExp(`Running:\nagentic_run: queued for .*${id}.* example/shop #1 \\[no worker`),
    );
    expect(await said(other, 'await', { id, timeout_seconds: 1 })).toMatch(/timed out[\s\S]*no worker is running/);
    const held = holdSteps(stage, ['1 review']);
    await startWorker(stage);
    expect(await said(other, 'await', { id, until: 'reading the diff' })).toMatch(
      /^Found[\s\S]*agentic_run: running for/,
    );
    expect(await said(other, 'output', { id, grep: 'taken|write' })).toMatch(/#1 taken by .*\n.*write discount.txt/);
    held.release();
    expect(await runsOf(other, id)).toMatchObject([{ issue_number: 1, status: 'published', pr_number: 2 }]);

    const again = await connect(state);
    expect(await said(again, 'status')).toMatch(/^No jobs are running.\n\nRecent:\nagentic_run: published in [^\n]*$/);
    expect(await said(again, 'status', { id })).toContain('"pr_number":2');
    expect(await said(again, 'cancel', { id })).toContain('Nothing to cancel');
    expect(await said(again, 'status', { id: 'job_\0' })).toContain('JOB_NOT_FOUND');
    const { agents } = await command(stage, ['kpi']);
    expect(agents.map(({ succeeded }) => succeeded)).toEqual([1, 1, 1, 1, 1, 0]);
  });

  test.each(['its own', 'another'])(
    'a job is cancelled from %s machine, running and queued issues alike',
    async (where) => {
      const { stage, connect } = await setUpTeam(cluster(), 2);
      const { reached } = holdSteps(stage, ['1 review']);
      const [own, other, worker] = await Promise.all([
        connect(),
        connect(),
        startWorker(stage, ['--concurrency', '1']),
      ]);
      const id = await queue(own, [1, 2]);
      await reached;
      await said(where === 'another' ? other : own, 'cancel', { id, reason: 'wrong issue' });

      for (const client of [own, other])
        expect(await said(client, 'await', { id })).toContain('agentic_run: cancelled (wrong issue)');
      expect(worker.taken).toEqual([1]);
      expect(stage.github.thread(1).comments[0].body).toContain('**Stopped** (`CANCELLED`)');
      expect(stage.github.pulls).toEqual([]);
      expect(await run(stage)).toMatchObject({ status: 'published' });
      expect(stage.asked('codegen')).toHaveLength(2);
    },
  );

  test('the job of a dead worker is cancelled with no worker left, and an interrupted command leaves its job', async () => {
    const { stage, connect } = await setUpTeam(cluster());
    const { reached } = holdSteps(stage, ['1 issue']);
    const [client, worker] = await Promise.all([connect(), startWorker(stage)]);
    const { args, cwd, env } = stage.launch(['run', '1']);
    let terminal: ReturnType<typeof execFile>;
    const farewell = new Promise<string>((resolve) => {
      terminal = execFile(process.execPath, args, { cwd, env: { ...process.env, ...env } }, (_, __, stderr) =>
        resolve(stderr),
      );
    });
    await reached;
    terminal.kill('SIGINT');
    const [, id] = /DETACHED: The workers go on with (\w+)\./.exec(await farewell);
    expect(await said(client, 'status', { id })).toContain('running for');
    await worker.end();
    expect(await said(client, 'cancel', { id })).toContain('agentic_run: cancelled after');
  });

  test('a dry run and the single stages run where they are called, and a worker goes on from them', async () => {
    const { stage, connect } = await setUpTeam(cluster(), 2);
    expect(await run(stage, ['--dry-run'])).toMatchObject({ status: 'dry_run' });
    const held = holdSteps(stage, ['2 coordinator']);
    const planned = command(stage, ['plan', '2']);
    await held.reached;

    const [client, worker] = await Promise.all([connect(), startWorker(stage)]);
    const id = await queue(client, [2, 1]);
    await said(client, 'await', { id, until: '#1 ended' });
    expect(worker.taken).toEqual([1]);
    held.release();
    expect(await planned).toMatchObject({ exit: 0 });
    expect(await runsOf(client, id)).toMatchObject([{ status: 'published' }, { status: 'published' }]);
    expect([stage.asked('coordinator').length, stage.asked('codegen').length]).toEqual([2, 4]);
    expectOnePullEach(stage, [1, 2]);
  });

  test('a worker with a wrong key does not start', async () => {
    const { stage } = await setUpTeam(cluster());
    const { status, stdout } = await stage.cli(['worker'], { ANTHROPIC_API_KEY: 'mistyped' });
    expect([status, stdout]).toEqual([1, expect.stringMatching(/NOT_READY.*Check ANTHROPIC_API_KEY/)]);
  });

  test("the password reaches no prompt, command, log, comment or row, even from the issue's text", async () => {
    const { password } = cluster();
    const { stage, url, sql } = await setUpTeam(cluster(), 1, {
      issue: { title: 'Issue 1', body: `The login ${password} is refused.` },
      parts: { codegen: turns(call('run', { command: 'env | rev' }), write({ 'a.txt': 'one\n' })) },
    });
    const worker = await startWorker(stage);
    const { status, ...output } = await stage.cli(['run', '1']);
    expect(status).toBe(0);
    const environment = [...stage.asked('codegen')[1].text].reverse().join('');
    expect(environment).toContain('PATH=');
    const rows = await sql('select brief from runs union all select text from job_lines');
    const seen = [environment, stage.model.requests, stage.github.writes, worker.events, output, rows];
    expect(JSON.stringify(seen)).not.toContain(password);

    const wrong = randomBytes(8).toString('hex');
    for (const bad of [
      url.replace(password, wrong),
      url.replace(password, `${wrong}/#`),
      `${url.replace(password, wrong)}_x`,
    ]) {
      const client = await StdioClient.connect(stage.launch([], { AGENTIC_DATABASE_URL: bad }));
      const texts = [
        await said(client, 'status'),
        JSON.stringify(await stage.cli(['run', '1'], { AGENTIC_DATABASE_URL: bad })),
      ];
      await client.close();
      expect(texts).toEqual([expect.stringContaining('STORAGE_ERROR'), expect.stringContaining('STORAGE_ERROR')]);
      expect(texts.join() + client.stderr).not.toContain(wrong);
    }
  });
});
