import { StdioClient, tempFolder } from '@troika-mcp/testkit';
import type { ModelRequest } from '@troika-mcp/testkit/model';
import { Cluster } from '@troika-mcp/testkit/postgres';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { setUp } from '../stage/for-tests.ts';
import { type Parts, roleOf, script, taskOf } from '../stage/script.ts';
import type { Stage, StageOptions } from '../stage/stage.ts';
import { Worker } from './worker.ts';

/** A PostgreSQL server for the tests of one `describe`. */
export function useCluster(): () => Cluster {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await Cluster.start();
  });
  afterAll(() => cluster?.stop());
  return () => cluster;
}

export async function startWorker(...args: Parameters<typeof Worker.start>) {
  const worker = await Worker.start(...args);
  onTestFinished(async () => void (await worker.end()));
  return worker;
}

/** A stage with an empty database, and issues 1 to `issues`. Each client is on a machine of its own, with no model key. */
export async function setUpTeam(cluster: Cluster, issues = 1, options: StageOptions = {}) {
  const stage = await setUp({ issue: { title: 'Issue 1', body: 'Do it.' }, ...options });
  const url = await cluster.newDatabase();
  stage.env = { AGENTIC_DATABASE_URL: url };
  for (let number = 2; number <= issues; number++) {
    stage.github.as('reader').openIssue({ title: `Issue ${number}`, body: 'Do it.' });
  }
  const connect = async (state = tempFolder()) => {
    const client = await StdioClient.connect(stage.launch([], { XDG_STATE_HOME: state, ANTHROPIC_API_KEY: '' }));
    onTestFinished(async () => void (await client.kill()));
    return client;
  };
  return {
    stage,
    url,
    connect,
    sql: (query: string) =>
      cluster.sql(`set search_path = agentic_orchestrator; ${query}`, url).then((rows) => rows.replace(/^SET\n?/, '')),
  };
}

/** Gives the job's id once its issues are in the queue. */
export async function queue(client: StdioClient, issue_numbers: number[], args: object = {}) {
  const { text } = await client.call('agentic_run', { issue_numbers, ...args });
  const id = /as (job_\w+)\./.exec(text)?.[1];
  expect(id, text).toBeDefined();
  await client.call('agentic_await', { id, until: 'queued as' });
  return id;
}

export async function runsOf(client: StdioClient, id: string) {
  const { text } = await client.call('agentic_await', { id, timeout_seconds: 100 });
  return JSON.parse(text.split('\n').find((line) => line.startsWith('{')) ?? text).runs;
}

/** Such as `2 review`, or `1 b0` for the first turn of task b of issue 1. */
export function stepOf(request: ModelRequest) {
  const step = roleOf(request) === 'codegen' ? `${taskOf(request)}${request.turn}` : roleOf(request);
  return `${/Issue (\d+)/.exec(`${request.system}${request.text}`)?.[1]} ${step}`;
}

/** Leaves the model's first answer to each of these steps open until `release`. */
export function holdSteps(stage: Stage, steps: string[], parts: Parts = {}) {
  const waiting = new Set(steps);
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const reached = new Promise<void>((resolve) => {
    stage.model.script = async (request) => {
      if (waiting.delete(stepOf(request))) {
        if (waiting.size === 0) resolve();
        await released;
      }
      return script(parts)(request);
    };
  });
  return { reached, release };
}

export function expectOnePullEach({ github }: Stage, issues: number[]) {
  expect(github.pulls.map(({ body }) => Number(/Closes #(\d+)/.exec(body)[1])).sort()).toEqual(issues);
  expect(github.branches).toEqual([...issues.map((issue) => `agentic/${issue}-issue-${issue}`), 'main']);
  expect(issues.map((issue) => github.thread(issue).comments.length)).toEqual(issues.map(() => 1));
}
