import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { command, finished, run, setUp } from '../stage/for-tests.ts';
import { call, description, finish, opinion, turns } from '../stage/script.ts';
import { tinyProject } from '../stage/stage.ts';

const BRANCH = 'agentic/1-add-discounts';
const remark = (file: string, line: number, message: string, category = 'tests') => ({
  severity: 'info',
  category,
  file,
  line,
  message,
});

test('a dry run writes nothing, leaves a branch and the text, and is then published as it is', async () => {
  const stage = await setUp();
  const dry = await run(stage, ['--dry-run']);
  expect(dry).toMatchObject({ exit: 0, status: 'dry_run', pr_number: null });
  expect(stage.github.writes).toEqual([]);
  expect(execFileSync('git', ['-C', dry.clone, 'show', `${dry.branch}:discount.txt`]).toString()).toBe('one\ntwo\n');
  const text = readFileSync(dry.text_path, 'utf8');

  const asked = stage.model.requests.length;
  await run(stage);
  expect(stage.model.requests).toHaveLength(asked);
  expect(text).toBe(`# Add percentage discounts\n\n${stage.github.pulls[0].body}`);
  expect(stage.labels()).toHaveLength(3);
});

test('findings in the diff go on their lines, others in the description, and security findings in neither', async () => {
  const findings = [
    remark('discount.txt', 2, 'Inside'),
    remark('discount.txt', 90, 'Past the end'),
    remark('README.md', 1, 'Untouched file'),
    remark('discount.txt', 1, 'EXPLOIT', 'security'),
  ];
  const stage = await setUp({ parts: { review: () => opinion({ findings }) } });
  await run(stage);
  expect(stage.github.thread(2).reviewComments).toMatchObject([{ line: 2, body: expect.stringContaining('Inside') }]);
  expect(stage.github.pulls[0].body).toMatch(/Security findings: 1[\s\S]*Past the end[\s\S]*Untouched file/);
  expect(JSON.stringify(stage.github.writes)).not.toContain('EXPLOIT');
});

test('a description past the limit keeps every section, and a reply that cannot hold it points to a file', async () => {
  const many = Array.from({ length: 300 }, () => '割引 <b> '.repeat(100));
  const changes = many.map((text) => ({ kind: 'Added', text }));
  const parts = {
    pr: () => description({ title: 'x'.repeat(500), summary: many, changes, test_plan: many, release_notes: many }),
    review: () => opinion({ findings: many.map((message) => remark('', 0, message)) }),
  };
  const stage = await setUp({ parts });
  await command(stage, ['codegen', '1']);
  const client = await StdioClient.connect(stage.launch());
  const { data, text } = await finished(client, 'agentic_pr_create', { issue_number: 1 });
  await client.close();

  const { body } = stage.github.pulls[0];
  expect(body).toMatch(/and \d+ more[\s\S]*Quality score[\s\S]*\nCloses #1\n\n🤖 Generated with agentic-orchestrator/);
  expect(text.length).toBeLessThan(8000);
  expect(data).toMatchObject({ pr_number: 2, shortened: true });
  expect(JSON.parse(readFileSync(data.full_result, 'utf8')).body).toBe(body);
});

test("comments from people with write access are addressed on the same branch, once, by any machine's run", async () => {
  const stage = await setUp({
    parts: { review: () => opinion({ findings: [remark('discount.txt', 1, 'OUR FINDING')] }) },
  });
  const { github } = stage;
  await run(stage);
  const developer = github.as('developer');
  const theirs = developer.commit({ 'theirs.txt': 'kept' }, { branch: BRANCH });
  developer.review(2, {
    event: 'REQUEST_CHANGES',
    body: 'Not yet',
    comments: [{ path: 'discount.txt', line: 2, body: 'Add three' }],
  });
  developer.reply(2, github.thread(2).reviewComments[0].id, 'Do this');
  developer.call('pulls.update', { pull_number: 2, title: 'Their title' });
  github.as('stranger').comment(2, 'STRANGER');
  github.as('reader').review(2, { body: 'READER' });
  github.as('maintainer').commit({ 'later.txt': 'on main' });

  stage.state = tempFolder();
  stage.play({ codegen: turns(call('run', { command: 'echo three >> discount.txt' }), finish('Added three.')) });
  expect(await run(stage, [], { GITHUB_TOKEN: github.installationToken })).toMatchObject({ exit: 0, pr_number: 2 });
  const { system } = stage.asked('codegen').at(-1);
  expect(system).toMatch(/Not yet[\s\S]*developer on discount.txt:2: Add three[\s\S]*OUR FINDING[\s\S]*Do this/);
  expect(system).not.toMatch(/STRANGER|READER/);
  expect(github.file(BRANCH, 'discount.txt')).toBe('one\ntwo\nthree\n');
  expect(github.repo.git.sha(`${BRANCH}~1`)).toBe(theirs);
  expect(github.pulls).toMatchObject([{ title: 'Their title', merged_at: null }]);
  expect(github.thread(2).comments.at(-1).body).toContain('Added three.');
  expect(github.thread(1).comments).toHaveLength(1);

  stage.state = tempFolder();
  expect(await run(stage)).toMatchObject({ status: 'waiting_for_review' });
  expect(await command(stage, ['review', '1'])).toMatchObject({ passed: true });
  developer.comment(2, 'Why three?');
  stage.play({ codegen: () => finish('It was asked for.') });
  expect(await run(stage)).toMatchObject({ exit: 1, status: 'unchanged' });
  expect(github.thread(2).comments.at(-1).body).toContain('It was asked for.');
  expect(await run(stage)).toMatchObject({ status: 'waiting_for_review' });
});

test("someone else's branch is never overwritten or moved", async () => {
  const stage = await setUp();
  const { github } = stage;
  const theirs = github.as('developer').commit({ a: 'a' }, { branch: BRANCH });
  github.repo.git.run(['branch', 'release', 'main']);
  expect((await run(stage)).error).toMatch(/^BRANCH_TAKEN/);
  expect((await command(stage, ['pr', '1', '--branch-name', 'release'])).error).toMatch(/^BRANCH_TAKEN/);
  expect(await command(stage, ['pr', '1', '--branch-name', 'main'])).toMatchObject({ exit: 2 });
  expect(await command(stage, ['pr', '1', '--branch-name', '割引'])).toMatchObject({ exit: 0, pr_number: 2 });
  expect(github.repo.git.sha(BRANCH)).toBe(theirs);
});

test('a pull request that a person closed stays closed until a restart', async () => {
  const stage = await setUp();
  await run(stage);
  stage.github.as('maintainer').call('pulls.update', { pull_number: 2, state: 'closed' });
  stage.state = tempFolder();
  expect((await run(stage)).error).toMatch(/^PULL_CLOSED/);
  expect(await run(stage, ['--restart'])).toMatchObject({ exit: 0, pr_number: 3 });
});

test('another base branch gives the configuration and the target, and teams are asked for review', async () => {
  const stage = await setUp({ teams: ['shop'], drafts: false });
  const files = {
    ...tinyProject({ models: { pr: 'claude-opus-5-6' } }),
    'docs/CODEOWNERS': '*.txt @example/shop @Agent',
  };
  stage.github.as('maintainer').commit(files, { branch: 'next' });
  expect(await run(stage, ['--base', 'next'])).toMatchObject({ exit: 0, reviewers: ['example/shop'] });
  expect(stage.github.pulls[0].base.ref).toBe('next');
  expect(stage.asked('pr')[0].body.model).toBe('claude-opus-5-6');
});

test('a resolved thread is no feedback, on whichever page it is, and a dry run may ask', async () => {
  const stage = await setUp();
  const { github } = stage;
  await run(stage);
  const comments = ['SETTLED', 'Open', 'SETTLED too'].map((body) => ({ path: 'discount.txt', line: 1, body }));
  github.as('developer').review(2, { comments });
  const [first, , third] = github.thread(2).reviewComments;
  github.as('developer').reply(2, third.id, 'SETTLED, thanks');
  for (const { id } of [first, third]) github.repo.resolvedThreads.add(id);

  stage.play({ codegen: turns(call('run', { command: 'echo three >> discount.txt' })) });
  expect(await run(stage, ['--dry-run'])).toMatchObject({ status: 'dry_run' });
  expect(stage.asked('codegen').at(-1).system).toContain('discount.txt:1: Open');
  expect(stage.asked('codegen').at(-1).system).not.toContain('SETTLED');
});
