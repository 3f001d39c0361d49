import { writeFileSync } from 'node:fs';
import { actionsJob } from '@troika-mcp/testkit/github';
import { expect, test } from 'vitest';
import { openShop } from '../deployment/for-tests.ts';
import { escalationsOn, LABEL } from '../escalation/team.ts';
import { setUp } from '../stage/for-tests.ts';
import { analysis, turns, write } from '../stage/script.ts';
import { type Stage, tinyProject } from '../stage/stage.ts';
import { job } from './job.ts';

function say(stage: Stage, sender: string, number: number, body: string, action = 'created') {
  const comment = sender.endsWith('[bot]') ? { body } : stage.github.as(sender).comment(number, body);
  return ['issue_comment', { sender, number, action, comment }] as const;
}

const opened = (sender: string) => ['issues', { sender, number: 1, action: 'opened' }] as const;
const labelled = (sender: string, name: string) =>
  ['issues', { sender, number: 1, action: 'labeled', label: { name } }] as const;
const pushed = (...commits: string[]) =>
  [
    'push',
    { sender: 'maintainer', ref: 'refs/heads/main', after: commits.at(-1), commits: commits.map((id) => ({ id })) },
  ] as const;
const dispatched = (sender: string, pr_number: unknown, environment: string) =>
  ['workflow_dispatch', { sender, inputs: { pr_number: `${pr_number}`, environment } }] as const;

test("a writer's new issue is analysed, once", async () => {
  const stage = await setUp();
  const { exit, outputs, summary } = await job(stage, ...opened('developer'), ['--only', 'issue']);
  expect({ exit, ...outputs }).toMatchObject({ exit: 0, ok: 'true', task: 'analyze', issue: '1' });
  expect(summary).toContain('| labels | 00.未着手, ➡️P2-中, 🟢Medium |');
  expect((await job(stage, ...opened('developer'), ['--only', 'route'])).summary).toContain('analysed already');
  expect(stage.model.requests).toHaveLength(1);
});

test("a stranger's issue is analysed by config, and its text steers neither the runner nor the summary", async () => {
  const questions = ['Why?\n::add-mask::a\nok=false | <img src=x> `a|b` @maintainer'];
  const stage = await setUp({
    files: tinyProject({ actions: { analyze: 'anyone' } }),
    parts: { issue: () => analysis({ ai_executable: false, questions }) },
  });
  const { stdout, outputs, summary } = await job(stage, ...opened('stranger'));
  expect(stdout).toMatch(/^::stop-commands::(\S+)\n[\s\S]*Why\?[\s\S]*\n::\1::\n$/);
  expect(outputs.ok).toBe('true');
  expect(summary).toContain(
    '| questions | Why? ::add-mask::a ok=false \\| \\<img src=x\\> `a\\|b` @\u200bmaintainer |',
  );
});

test.each([
  ["a stranger's issue", () => opened('stranger')],
  ["a stranger's comment", (stage) => say(stage, 'stranger', 1, '/agentic')],
  ["a reader's comment", (stage) => say(stage, 'reader', 1, '/agentic')],
  ["the bot's own comment", (stage) => say(stage, 'github-actions[bot]', 1, '/agentic')],
  ['our comment under a personal token', (stage) => say(stage, 'agent', 1, '<!-- agentic-orchestrator -->\n/agentic')],
  ['a quoted command', (stage) => say(stage, 'developer', 1, '> /agentic')],
  ['a longer word', (stage) => say(stage, 'developer', 1, '/agentic-orchestrator is neat')],
  ['an edited comment', (stage) => say(stage, 'developer', 1, '/agentic', 'edited')],
  ["a label from a stranger's issue form", () => labelled('stranger', 'agentic')],
  ['another label', () => labelled('developer', 'bug')],
  ['a push that merges nothing', (stage) => pushed(stage.github.as('maintainer').commit({ a: 'a' }))],
  ['an event of another kind', () => ['schedule', { sender: 'maintainer' }]],
])('%s does nothing', async (_, trigger) => {
  const stage = await setUp();
  const { exit, outputs, summary } = await job(stage, ...trigger(stage));
  expect({ exit, ...outputs }).toMatchObject({ exit: 0, status: 'ignored', task: '', environment: '' });
  expect(summary).toContain('Nothing to do');
  expect([...stage.github.writes, ...stage.model.requests]).toEqual([]);
});

test('from a label to production, with each job on a fresh runner', async () => {
  const shop = await openShop();
  const { stage } = shop;
  const { github } = stage;
  const label = labelled('developer', 'Agentic');
  const routed = await job(stage, ...label, ['--only', 'route'], { ANTHROPIC_API_KEY: undefined });
  expect(routed.outputs).toMatchObject({ task: 'run', issue: '1', environment: '' });
  expect(github.writes).toEqual([]);
  const { outputs } = await job(stage, ...label, ['--only', 'issue']);
  expect(outputs).toMatchObject({ status: 'published', pr_number: '2', passed: 'true' });

  stage.play({ codegen: turns(write({ 'more.txt': 'more\n' })) });
  const comment = say(stage, 'maintainer', 2, '/agentic Please add more.txt.');
  github.as('maintainer').review(2, { body: 'One more.', comments: [{ path: 'discount.txt', line: 1, body: 'Why?' }] });
  expect((await job(stage, ...comment, ['--only', 'issue'])).outputs).toMatchObject({
    issue: '1',
    status: 'published',
  });
  expect(github.file(github.pulls[0].head.ref, 'more.txt')).toBe('more\n');

  // The same job again finds its work done, and even an approved head is not deployed from it.
  github.as('maintainer').approve(2);
  const asked = stage.model.requests.length;
  expect((await job(stage, ...comment)).outputs.status).toBe('waiting_for_review');
  expect([stage.model.requests.length, github.pulls.length, shop.records]).toEqual([asked, 1, []]);

  const merge = github.as('maintainer').merge(2);
  const keyless = { ANTHROPIC_API_KEY: undefined };
  expect((await job(stage, ...pushed(merge), ['--only', 'route'])).outputs).toMatchObject({
    task: 'finish',
    environment: 'staging',
  });
  await job(stage, ...pushed(merge), ['--only', 'issue'], keyless);
  expect([stage.labels().includes('05.完了'), shop.records]).toEqual([true, []]);
  for (const flags of [['--only', 'deployment'], []]) {
    const staged = await job(stage, ...pushed(merge), flags, keyless);
    expect(staged.outputs).toMatchObject({ ok: 'true', status: 'success', deployment_url: shop.staging.url });
  }
  expect([shop.staging.deployed, shop.production.deployed]).toEqual([[merge], []]);

  expect((await job(stage, ...dispatched('maintainer', '#2', 'production'), [], keyless)).exit).toBe(0);
  expect(await shop.production.isServing(merge)).toBe(true);
});

test('after its pull request was closed, an issue is begun again only on request, and once', async () => {
  const stage = await setUp();
  await job(stage, ...say(stage, 'developer', 1, '/agentic'));
  stage.github.as('maintainer').call('pulls.update', { pull_number: 2, state: 'closed' });
  const refused = await job(stage, ...say(stage, 'developer', 1, '/agentic'));
  expect(refused).toMatchObject({ exit: 1, stdout: expect.stringContaining('/agentic restart') });

  const restart = say(stage, 'developer', 1, '/Agentic restart\r\n');
  expect((await job(stage, ...restart)).outputs).toMatchObject({ status: 'published', pr_number: '3' });
  expect((await job(stage, ...restart)).outputs).toMatchObject({ status: 'waiting_for_review', pr_number: '3' });
});

test('of several merges in one push the newest is deployed, and a late job for an older one is no failure', async () => {
  const shop = await openShop();
  const [older, newer] = [shop.merge(), shop.merge()];
  expect((await job(shop.stage, ...pushed(older.commit, newer.commit))).outputs.commit).toBe(newer.commit);
  const late = await job(shop.stage, 'pull_request', { sender: 'maintainer', action: 'closed', number: older.number });
  expect(late).toMatchObject({ exit: 0, outputs: { status: 'superseded' } });
  expect(shop.staging.deployed).toEqual([newer.commit]);
});

test("a failed deployment fails the job and is escalated, and its command's output stays out of the summary", async () => {
  const shop = await openShop();
  const { number, commit } = shop.merge('unbuildable');
  const { exit, outputs, summary, stdout } = await job(shop.stage, ...pushed(commit), ['--only', 'deployment']);
  expect([escalationsOn(shop.stage, number).length, shop.stage.labels(number)]).toEqual([1, [LABEL]]);
  expect({ exit, ...outputs }).toMatchObject({ exit: 1, ok: 'false', status: 'failed', rollback: 'unavailable' });
  expect(stdout).toContain('no build');
  expect(summary).toContain('exit 3');
  expect(summary).not.toContain('no build');
});

test("a fork's code gets no secrets before it is merged, and a dispatch is checked", async () => {
  const shop = await openShop();
  const { stage } = shop;
  const stranger = stage.github.as('stranger');
  stranger.commit({ 'gift.md': 'gift' }, { branch: 'gift', fork: true });
  const { number } = stranger.openPull({
    head: 'stranger:gift',
    body: '<!-- agentic-orchestrator v1 pull {"issue":1} -->',
  });
  stage.github.as('maintainer').approve(number);

  expect((await job(stage, ...say(stage, 'maintainer', number, '/agentic'))).outputs.status).toBe('ignored');
  for (const [trigger, cause] of [
    [dispatched('maintainer', number, 'staging'), 'from a fork'],
    [dispatched('github-actions[bot]', number, 'production'), 'Only a person'],
    [dispatched('maintainer', '2; ls', 'staging'), 'pr_number'],
    [dispatched('maintainer', number, 'moon'), 'staging or production'],
  ]) {
    const refused = await job(stage, ...trigger, ['--only', 'route']);
    expect(refused).toMatchObject({ exit: 1, stdout: expect.stringContaining(cause), outputs: { environment: '' } });
  }
  const merge = stage.github.as('maintainer').merge(number);
  expect((await job(stage, ...pushed(merge))).outputs).toMatchObject({ task: '', status: 'success' });
});

test('outside a job, or with a broken event, it names the cause', async () => {
  const stage = await setUp();
  expect((await stage.cli(['action'])).stderr).toContain('NO_EVENT');
  const env = actionsJob(stage.github, ...opened('developer'));
  writeFileSync(env.GITHUB_EVENT_PATH, '{');
  expect((await stage.cli(['action'], env)).stderr).toContain('BAD_EVENT');
});
