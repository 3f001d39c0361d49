import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { connectRealClient } from '@troika-mcp/testkit';
import { discountChange, flawedDiscountChange, projectFiles } from '@troika-mcp/testkit/project';
import { expect, onTestFinished, test } from 'vitest';
import { finished, setUp } from '../stage/for-tests.ts';
import { call, taskOf, turns, write } from '../stage/script.ts';

const firstAttempt = turns(
  { ...call('read', { path: 'src/cart.ts' }), thinking: 'Look first.' },
  write(flawedDiscountChange),
);
const repair = turns(write(discountChange), call('run', { command: 'npm test' }));
const options = {
  files: { ...projectFiles(), '.github/CODEOWNERS': '* @agent @stranger\n/src/ @developer\n' },
  parts: { codegen: (request) => (taskOf(request) === 'repair' ? repair : firstAttempt)(request) },
};

async function connect(stage) {
  const client = await connectRealClient(stage.launch([], { GITHUB_REPOSITORY: '' }));
  onTestFinished(() => client.close());
  return client;
}

test('an attempt that fails its real tests is repaired, and becomes a draft with measured results', async () => {
  const stage = await setUp(options);
  const { github } = stage;
  const checkoutState = () =>
    readdirSync(stage.checkout, { recursive: true }).map((path) => [
      path,
      statSync(join(stage.checkout, path)).mtimeMs,
    ]);
  const before = checkoutState();

  const { data, text } = await finished(await connect(stage), 'agentic_run', { issue_number: 1 });

  expect(data?.runs, text).toMatchObject([
    { status: 'published', passed: true, pr_number: 2, repairs: 1, quality_score: 100, test_coverage: 100 },
  ]);
  const [pull] = github.pulls;
  expect(pull).toMatchObject({ draft: true, state: 'open', title: 'Add percentage discounts' });
  expect(pull.body).toMatchSnapshot();
  expect(pull.requested_reviewers.map(({ login }) => login)).toEqual(['developer']);
  expect(github.file('agentic/1-add-discounts', 'src/discount.ts')).toBe(discountChange['src/discount.ts']);
  expect(github.repo.git.count('main..agentic/1-add-discounts')).toBe(1);

  const statuses = github.thread(1).events.flatMap(({ event, label }) => (event === 'labeled' ? label.name : []));
  expect(
    statuses
      .filter((name) => /^\d/.test(name))
      .map((name) => name.slice(0, 2))
      .join(),
  ).toBe('00,01,02,04,02,04,03');
  expect(stage.labels().sort()).toEqual(['03.レビュー中', '➡️P2-中', '🟢Medium']);
  expect(github.thread(1).comments.map(({ body }) => body)).toMatchSnapshot();

  const coding = stage.asked('codegen');
  expect(coding[0].system).toContain('Money is a whole number of cents');
  expect(coding.find((request) => taskOf(request) === 'repair').prompt).toContain('rounds to whole cents');
  expect(coding.at(-1).results[0].text).toMatch(/^Exit 0\.[\s\S]*4 passed/);
  expect(data.runs[0].tokens.cacheRead).toBeGreaterThan(0);
  expect(stage.asked('issue')[0].body.model).toBe('claude-haiku-5-5');
  expect(coding[0].body.model).toBe('claude-sonnet-5-6');
  expect(checkoutState()).toEqual(before);
});

test('the five tools carry one run forward, each with its own output', async () => {
  const stage = await setUp(options);
  const client = await connect(stage);
  const use = async (tool: string, args = {}) => (await finished(client, tool, { issue_number: 1, ...args })).data;

  expect(await use('agentic_issue_analyze')).toMatchObject({
    labels: ['00.未着手', '➡️P2-中', '🟢Medium'],
    priority: 'P2-中',
    impact: 'Medium',
    status: '00.未着手',
    ai_executable: true,
    assignee_suggestion: 'CodeGenAgent',
  });
  expect(await use('agentic_coordinator_decompose')).toMatchObject({
    dag: { nodes: [{ id: 'discount', task: 'Write discount', agent: 'CodeGenAgent', dependencies: [] }] },
    agents_needed: ['CodeGenAgent', 'ReviewAgent', 'PRAgent'],
    estimated_time: 1.5,
  });
  const flawed = await use('agentic_codegen_execute', { priority: 'P1-高' });
  expect(flawed).toMatchObject({
    generated_files: [
      { path: 'src/discount.ts', type: 'source' },
      { path: 'test/discount.test.ts', type: 'test' },
    ],
    checks_passed: false,
    quality_score: 75,
  });
  expect(readFileSync(join(flawed.folder, 'src/discount.ts'), 'utf8')).toBe(flawedDiscountChange['src/discount.ts']);
  expect(await use('agentic_review_execute')).toMatchObject({ passed: false, issues: [{ source: 'test' }] });
  expect(await use('agentic_codegen_execute')).toMatchObject({ quality_score: 100, test_coverage: 100 });

  const pull = await use('agentic_pr_create', { branch_name: 'feature/discounts' });
  expect(pull).toMatchObject({
    pr_number: 2,
    pr_url: stage.github.pulls[0].html_url,
    reviewers: ['developer'],
    passed: true,
  });
  expect(pull.body).toBe(stage.github.pulls[0].body);
  expect(stage.github.branches.sort()).toEqual(['feature/discounts', 'main']);
  expect(existsSync(flawed.folder)).toBe(false);
  expect(await use('agentic_pr_create')).toMatchObject({ pr_number: 2, passed: true });
  expect(['issue', 'coordinator', 'review', 'pr'].map((role) => stage.asked(role).length)).toEqual([1, 1, 2, 1]);
  expect(stage.progress()).toHaveLength(1);
});
