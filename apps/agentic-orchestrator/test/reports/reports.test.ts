import { readFileSync } from 'node:fs';
import { connectRealClient, runCli, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { command, run, setUp } from '../stage/for-tests.ts';
import { analysis, taskOf, turns, write } from '../stage/script.ts';

const NO_KEYS = { GITHUB_TOKEN: '', ANTHROPIC_API_KEY: '' };

test('a repaired run shows in the KPIs and as a timeline, with no keys and no request', async () => {
  const codegen = (request) => turns(write({ 'a.txt': taskOf(request) === 'repair' ? 'fine' : 'BROKEN' }))(request);
  const parts = { issue: () => analysis({ priority: 'P0' }), codegen };
  const stage = await setUp({ parts, issue: { title: '割引を追加する' } });
  const { tokens } = await run(stage);
  expect(await run(stage)).toMatchObject({ status: 'waiting_for_review' });
  const requests = stage.github.requests.length;
  const client = await connectRealClient(stage.launch([], NO_KEYS));
  onTestFinished(() => client.close());

  const { agents } = JSON.parse((await client.call('agentic_kpi_collect', { period: '6h' })).text);
  expect(agents.map(({ runs }) => runs)).toEqual([1, 1, 2, 2, 1, 0]);
  expect(agents.reduce((sum, agent) => sum + agent.tokens.output, 0)).toBe(tokens.output);
  expect(agents[2].cache_hit_rate).toBeGreaterThan(0);
  const drawn = (await client.call('agentic_metrics_view')).text;
  expect(drawn).toMatch(/^CodeGenAgent +2 +0 +100% +90% +met +█{20}$/m);
  expect((await stage.cli(['kpi'], NO_KEYS)).stdout).toBe(`${drawn}\n`);
  expect(await client.call('agentic_kpi_collect', { period: '1y' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('6h'),
  });

  const history = await command(stage, ['show', '#1'], NO_KEYS);
  expect(history).toMatchObject({
    run: 1,
    state: 'published',
    pr_url: stage.github.pulls[0].html_url,
    reviews: [
      { current: true, passed: true },
      { current: false, findings: [{ source: 'test' }] },
    ],
    escalations: [{ rule: 'p0' }],
  });
  expect(history.timeline.map(({ step }) => step).join()).toBe('analyze,plan,code,review,repair 1,review,publish');
  expect(history.transcripts.map((path) => readFileSync(path, 'utf8').includes('a.txt'))).toEqual([true, true]);
  const { text } = await client.call('agentic_metrics_view', { issue_number: 1 });
  for (const part of ['#1 割引を追加する', 'P0-緊急', 'codegen repair 1', '[test/failed]', ...history.transcripts]) {
    expect(text).toContain(part);
  }
  expect(stage.github.requests).toHaveLength(requests);

  expect(await command(stage, ['show', '1', '--run', '2'])).toMatchObject({ timeline: [], other_runs: [{ run: 1 }] });
  expect((await command(stage, ['show', '1', '--run', '3'])).error).toMatch(/^NO_RUN.*Its runs are 1 to 2\.$/);
});

test('a step is running while its process lives, and interrupted once that is killed', async () => {
  const stage = await setUp({ parts: { issue: () => new Promise(() => {}) } });
  const client = await StdioClient.connect(stage.launch());
  await client.call('agentic_issue_analyze', { issue_number: 1 });
  await expect.poll(() => stage.asked('issue')).toHaveLength(1);
  const shown = (state: string) => ({ state, timeline: [{ outcome: state, seconds: null }] });
  expect(await command(stage, ['show', '1'])).toMatchObject(shown('running'));
  await client.kill();
  expect(await command(stage, ['show', '1'])).toMatchObject(shown('interrupted'));
});

test('an empty journal says so, inside a repository and outside any', async () => {
  const stage = await setUp();
  const outside = await runCli({
    ...stage.launch(['kpi', '--period', '7d'], { GITHUB_REPOSITORY: '' }),
    cwd: tempFolder(),
  });
  expect(outside.stdout).toBe('KPIs of all repositories, last 7d\n\nNo agent has run in this period.\n');
  expect(await stage.cli(['show', '5'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^NO_RUN: .*shop#5/),
  });
});
