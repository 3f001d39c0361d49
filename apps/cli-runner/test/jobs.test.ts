import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { isRunning, tempFolder } from '@troika-mcp/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { announced, BOTH_PATHS, held, idIn, project, sh } from './project.ts';

const TWO_CHILDREN = `sleep 600 & echo $! >>pids; sh -c 'trap "" TERM; echo $$ >>pids; exec sleep 600' & wait`;
const start = async (client, script, more) => idIn(await client.call('sh_run', { script, ...more }));
const ping = async (client) => (await client.call('sh_wait', { script: 'true' })).text;

describe('results are pushed', () => {
  test('on the next reply of any tool, once, and stay readable', async () => {
    const { serve, release } = project();
    const client = await serve();
    const started = await client.call('sh_run', { script: `${held()}; echo $((6*7)); exit 2` });
    expect(started).toEqual({
      text: expect.stringMatching(/as job_[a-z0-9]+\.\nKeep working[\s\S]*Read the diff meanwhile\.$/),
      isError: false,
    });
    const id = idIn(started);
    release();
    await announced(client, id);

    const carrier = await client.call('sh_wait', { script: 'echo mine' });
    expect(carrier).toEqual({
      text: expect.stringMatching(/^sh_wait: exit 0.*\nmine\n\nFinished in the background:\nsh_run: exit 2 .*\n42$/),
      isError: false,
    });
    expect(await ping(client)).not.toContain(id);
    expect((await client.call('status', { id })).text).toMatch(/^sh_run: exit 2 .*\n42$/);
  });

  test('again, if the reply that carried one was cancelled', async () => {
    const { serve, release } = project();
    const client = await serve();
    const id = await start(client, held());
    release();
    await announced(client, id);
    expect((await client.call('no_such_tool')).text).toContain(id);
    client.cancel(client.lastId);
    expect(await ping(client)).toContain(id);
  });

  test('as one-line summaries when they would not fit', async () => {
    const { serve, release } = project();
    const client = await serve();
    const ids = await Promise.all([1, 2, 3].map(() => start(client, `${held()}; seq 9000`)));
    release();
    for (const id of ids) await announced(client, id);
    const { text } = await client.call('sh_wait', { script: 'seq 9000' });
    expect(text.length).toBeLessThanOrEqual(8000);
    expect(text.split('background:\n')[1]).toMatch(/^(sh_run: exit 0 in .*\n){3}Read one with status/);
  });
});

describe('await', () => {
  test('waits for all or any, by id or by tool', async () => {
    const { serve, release } = project();
    const client = await serve();
    const [a, b, c] = await Promise.all(
      ['a', 'b', 'c'].map((gate) => start(client, `${held(gate)}; echo ${gate}${gate}`)),
    );
    expect((await client.call('await', { tools: 'cargo' })).text).toMatch(/^No jobs of "cargo"/);
    release('b');
    expect((await client.call('await', { tools: 'sh', mode: 'any' })).text).toMatch(
      new RegExp(`^2 jobs still running.\n\nsh_run: exit 0.*${b}.\nbb\n`),
    );
    release('a');
    release('c');
    expect((await client.call('await', { id: `${a}, ${c}` })).text).toMatch(/\naa\n\n.*\ncc$/);
    expect((await client.call('await')).text).toBe('No jobs are running, and no result is unread.');
    expect(await client.call('await', { id: 'job_0' })).toMatchObject({
      isError: true,
      text: expect.stringMatching(/^JOB_NOT_FOUND/),
    });
  });

  test('until returns on a line, even an unfinished or earlier one, and leaves the job running', async () => {
    const { serve, release } = project();
    const client = await serve();
    const id = await start(client, `${held()}; printf 'now \\033[1mlistening\\033[0m on 80'; ${held('end')}`, {
      timeout_seconds: 0,
    });
    const waiting = client.call('await', { id, until: 'listening on' });
    release();
    const found = /^Found "listening on" in: now listening on 80\n\nsh_run: running/;
    expect((await waiting).text).toMatch(found);
    expect((await client.call('await', { until: 'listening on' })).text).toMatch(found);
    expect((await client.call('await', { until: 'NOW Listening' })).text).toMatch(/^Found .* in: now listening/);
    release('end');
    expect((await client.call('await', { id, until: 'never' })).text).toMatch(
      /^No line contained "never"\.\n\nsh_run: exit 0/,
    );
  });

  test('without an id passes over a dev server, and says so', async () => {
    const { serve, release } = project();
    const client = await serve('--timeout', '0');
    const server = await start(client, held('never'), { timeout_seconds: 0 });
    const aside = `Not waited for without an id, having no time limit: sh_run: running for .* \\(${server}\\)`;
    expect((await client.call('await')).text).toMatch(new RegExp(`^${aside}\\nNo other jobs are running`));
    await start(client, `${held()}; echo built`);
    const waiting = client.call('await');
    release();
    expect((await waiting).text).toMatch(new RegExp(`^sh_run: exit 0.*\\nbuilt\\n\\n${aside}$`));
    expect((await client.call('await', { id: server, timeout_seconds: 1 })).text).toMatch(/^The wait timed out/);
  });

  test('shares a reply among many results, and gives a failure room', async () => {
    const { serve, release } = project();
    const client = await serve();
    const scripts = Array.from(
      { length: 20 },
      (_, at) => `${held()}; seq 5000; ${at === 3 ? 'echo "error: mine"; exit 1' : ''}`,
    );
    await Promise.all(scripts.map((script) => start(client, script)));
    release();
    const { text } = await client.call('await');
    expect(text.length).toBeLessThanOrEqual(8000);
    expect(text.match(/sh_run: exit 0/g)).toHaveLength(19);
    expect(text).toContain('\nerror: mine');
  });

  test('a cancelled one consumes nothing and cancels nothing', async () => {
    const { serve, release } = project();
    const client = await serve();
    const id = await start(client, held());
    void client.call('await');
    client.cancel(client.lastId);
    expect((await client.call('status')).text).toMatch(/^Running:\nsh_run: running/);
    release();
    await announced(client, id);
    expect(await ping(client)).toMatch(/background:\nsh_run: exit 0/);
  });

  test('warns, times out with what there is, and invents no hint', async () => {
    const { serve, release } = project({
      'tools/sh.json': sh,
      'Cargo.lock': '',
      'package-lock.json': '',
      'target/debug/.cargo-lock': '',
    });
    const client = await serve();
    const [quick] = await Promise.all([
      start(client, `${held()}; echo finished`),
      start(client, `echo so far; ${held('never')}`),
    ]);
    release();
    await announced(client, quick);
    const reply = await client.call('await', { timeout_seconds: 1 }, 'token');
    expect(reply).toEqual({
      text: expect.stringMatching(
        /^The wait timed out after 1.0 s: 1 of 2 jobs still running.*\n\n.*exit 0.*\nfinished\n\n.*running for.*\nso far/,
      ),
      isError: false,
    });
    expect(reply.text).not.toMatch(/lock|network/i);
    const warnings = client.notifications
      .filter(({ params }) => params.progressToken)
      .map(({ params }) => params.message.slice(0, 3));
    expect(warnings).toEqual(['50%', '75%', '90%']);
  });

  test('hints at what it can see: locks, the network, a rival, the queue', async () => {
    const cargo = { name: 'cargo', description: 'A stand-in', command: './cargo' };
    const { serve, root } = project({
      'tools/cargo.json': cargo,
      'tools/sh.json': sh,
      '.git/index.lock': '',
      'target/debug/.cargo-lock': '',
    });
    const client = await serve('--concurrency', '2');
    const body = 'echo "warning: spurious network error"; exec flock target/debug/.cargo-lock sleep 600';
    await client.call('sh_wait', { script: `printf '#!/bin/sh\\n%s\\n' '${body}' >cargo; chmod +x cargo` });
    const [first, second, third] = (await Promise.all([1, 2, 3].map(() => client.call('cargo')))).map(idIn);
    const hints = async () => (await client.call('await', { timeout_seconds: 1 })).text;
    await expect.poll(hints).toMatch(/target\/debug\/.cargo-lock is held by flock \(pid \d+\).*leave the file alone/);
    const text = await hints();
    expect(text).toMatch(/reports a network error: "warning: spurious network error".*\(--offline\)/);
    expect(text).toContain(`${second} may be competing with ${first}`);
    expect(text).toContain(`${third} is queued, because only 2 jobs run at once`);
    expect(text).toMatch(/\.git\/index\.lock is .* old and no git process is running here, so it is stale/);

    const git = spawn('git', ['hash-object', '--stdin'], { cwd: root });
    onTestFinished(() => git.kill());
    await expect.poll(hints).toContain(`probably held by git (pid ${git.pid})`);
  });
});

test('calls past the limit are queued, and a queued one can be cancelled', async () => {
  const { serve, release, root } = project();
  const client = await serve('--concurrency', '1');
  await start(client, held());
  const queued = await client.call('sh_run', { script: 'touch second' });
  expect(queued.text).toMatch(/^sh_run: queued behind 1 running job as/);
  const dropped = await start(client, 'touch third');
  expect((await client.call('cancel', { id: dropped })).text).toBe(`sh_run: cancelled (${dropped})`);
  release();
  await client.call('await');
  expect(readdirSync(root).sort()).toEqual(['go', 'second', 'tools']);
});

test('32 commands run at once', async () => {
  const client = await project().serve();
  const meet = 'mkdir -p here; touch here/$$; until [ $(ls here | wc -l) = 32 ]; do sleep 0.2; done';
  const replies = await Promise.all(Array.from({ length: 32 }, () => client.call('sh_wait', { script: meet })));
  expect(replies.filter((reply) => reply.isError)).toEqual([]);
});

test('a blocking call reports progress, and becomes a job at --max-wait', async () => {
  const { serve, release } = project();
  const client = await serve('--max-wait', '1');
  const id = idIn(await client.call('sh_wait', { script: `${held()}; echo late` }, 'token'));
  expect(client.notifications[0].params).toMatchObject({
    progressToken: 'token',
    message: expect.stringContaining(id),
  });
  expect((await client.call('await')).text).toMatch(/^The wait timed out after 1.0 s/);
  release();
  await announced(client, id);
  expect(await ping(client)).toMatch(/\nlate$/);
});

describe.each(BOTH_PATHS)('ending, with %s', (_, flags) => {
  async function withChildren(args = {}, tool = 'sh_run') {
    const place = project();
    place.env.TMPDIR = tempFolder();
    const client = await place.serve(...flags);
    const reply = client.call(tool, { script: `echo began; ${TWO_CHILDREN}`, ...args });
    reply.catch(() => {});
    const pids = await place.pidsIn('pids', 2);
    return { ...place, client, reply, allEnded: () => expect.poll(() => pids.filter(isRunning)).toEqual([]) };
  }

  test('a time-out ends all children', async () => {
    const { reply, allEnded } = await withChildren({ timeout_seconds: 2 }, 'sh_wait');
    expect(await reply).toEqual({
      text: expect.stringMatching(/^sh_wait: timed out \(limit 2 s\) after .*\nbegan$/),
      isError: true,
    });
    await allEnded();
  });

  test('cancel ends all children', async () => {
    const { client, reply, allEnded } = await withChildren();
    const id = idIn(await reply);
    expect((await client.call('cancel', { id, reason: 'wrong branch' })).text).toMatch(
      /^sh_run: cancelled \(wrong branch\) after .*\nbegan$/,
    );
    await allEnded();
    expect((await client.call('cancel', { id })).text).toMatch(/^Nothing to cancel/);
  });

  test('cancelling a blocking call ends its command', async () => {
    const { client, allEnded } = await withChildren({}, 'sh_wait');
    client.cancel(client.lastId);
    await allEnded();
  });

  test('SIGKILL of the server leaves no process or temporary file, and the job reads as interrupted', async () => {
    const { client, reply, allEnded, serve, env } = await withChildren();
    const id = idIn(await reply);
    await client.kill('SIGKILL');
    await allEnded();
    await expect.poll(() => readdirSync(env.TMPDIR)).toEqual([]);
    expect((await (await serve()).call('status', { id })).text).toBe(
      `sh_run: interrupted (its server died) (${id})\nbegan`,
    );
  });
});

describe('shutdown', () => {
  test.each(['SIGTERM', 'SIGINT', 'EOF'])('%s lets a running job finish and deliver', async (how) => {
    const { serve, release } = project();
    const client = await serve();
    const id = await start(client, `${held()}; echo made it`);
    const waiting = client.call('await');
    await client.call('status');
    const exited = how === 'EOF' ? client.close() : client.kill(how);
    await expect.poll(() => client.stderr).toMatch(/Stopping: 10 s left for sh_run to finish/);
    release();
    expect((await waiting).text).toMatch(/exit 0.*\nmade it$/);
    expect(await exited).toBe(0);
    expect((await (await serve()).call('output', { id })).text).toMatch(/exit 0.*\nmade it$/);
  });

  test('a job that outlasts the grace is ended and recorded', async () => {
    const { serve, pidsIn, cli } = project();
    const client = await serve();
    const id = await start(client, 'echo $$ >pid; exec sleep 600');
    const [pid] = await pidsIn('pid', 1);
    expect(await client.close()).toBe(0);
    expect(isRunning(pid)).toBe(false);
    expect((await cli('call', 'status', '--id', id)).stdout).toMatch(
      /^sh_run: interrupted \(its server stopped\) after 1\d\.\d s/,
    );
  });
});

test('a second window can read a job, but neither takes its result nor ends it', async () => {
  const { serve, release, env } = project();
  const [owner, other] = [await serve(), await serve()];
  const id = await start(owner, `echo early; ${held()}; echo late`);
  expect((await other.call('status')).text).toMatch(
    /^No jobs are running\.\n\nRecent:\nsh_run: running for .*\[another server process\]$/,
  );
  expect((await other.call('await')).text).toMatch(/^No jobs are running/);
  expect((await other.call('cancel', { id })).text).toMatch(/^JOB_NOT_OURS/);
  expect((await other.call('await', { id, until: 'early' })).text).toMatch(/^Found/);
  release();
  expect((await other.call('await', { id })).text).toMatch(/exit 0.*\nearly\nlate$/);
  expect(await ping(owner)).toMatch(/background:\n.*\nearly\nlate$/);

  const elsewhere = project();
  Object.assign(elsewhere.env, env);
  expect((await elsewhere.cli('call', 'status', '--id', id)).stdout).toMatch(/^JOB_NOT_FOUND/);
});
