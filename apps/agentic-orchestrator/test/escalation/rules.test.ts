import { tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { command, run, setUp } from '../stage/for-tests.ts';
import { analysis, taskOf, turns, write } from '../stage/script.ts';
import { tinyProject } from '../stage/stage.ts';
import { startWebhook } from './receiver.ts';
import { escalationsOn, finding, LABEL, withTeam } from './team.ts';

const urgent = { issue: () => analysis({ priority: 'P0', impact: 'Critical' }) };

test('P0 goes to the PM and Critical impact to the tech lead and the PO, once on any machine', async () => {
  const webhook = await startWebhook();
  const stage = await withTeam(urgent, {}, { issue: { title: '決済が止まる <!channel> & @here' } });
  await command(stage, ['analyze', '1'], webhook.env);

  expect(escalationsOn(stage)).toMatchObject([
    { rule: 'p0', mentions: ['@pm'], webhook: 'sent' },
    { rule: 'critical-impact', mentions: ['@LEAD', '@owner'], webhook: 'sent' },
  ]);
  expect(stage.labels()).toContain(LABEL);
  expect(webhook.texts()[0].split('\n')).toEqual([
    '🚨 *P0 issue: for the project manager* (pm)',
    expect.stringMatching(/^<http:\S+issuecomment-\d+\|example\/shop#1> 決済が止まる [^<>]*&amp; @\u200bhere$/),
    'Judged P0-緊急, with Critical impact.',
  ]);

  stage.github.as('maintainer').call('issues.removeLabel', { issue_number: 1, name: LABEL });
  await command(stage, ['analyze', '1'], webhook.env);
  stage.state = tempFolder();
  await command(stage, ['analyze', '1'], webhook.env);
  expect([escalationsOn(stage).length, webhook.attempts]).toEqual([2, 2]);
  expect(stage.labels()).not.toContain(LABEL);
});

test('an issue that is not executable goes to its author, with no configuration and no mention by the model', async () => {
  const questions = ['Which currency, @stranger?'];
  const stage = await setUp({ parts: { issue: () => analysis({ ai_executable: false, questions }) } });
  expect(await run(stage)).toMatchObject({ status: 'needs_answers' });
  expect(escalationsOn(stage)).toMatchObject([
    { rule: 'not-executable', mentions: ['@reader'], body: expect.stringContaining('- Which currency') },
  ]);
  expect(escalationsOn(stage)[0]).not.toHaveProperty('webhook');
});

test('a maintainer stands in for a role that is not set, and the label follows the configuration', async () => {
  const files = tinyProject({ labels: { set: 'en' }, escalation: { roles: { maintainer: 'maintainer' } } });
  const stage = await setUp({ parts: urgent, files });
  await command(stage, ['analyze', '1']);
  expect(escalationsOn(stage).map(({ mentions }) => mentions)).toEqual([['@maintainer'], ['@maintainer']]);
  expect(stage.labels()).toContain('escalated');
});

test("a vulnerability's details reach the webhook and the journal, and neither GitHub nor the log", async () => {
  const webhook = await startWebhook();
  const hole = { category: 'security', message: 'SQL injection through the coupon code.' };
  const stage = await withTeam({ review: () => finding(hole) }, { limits: { repairs: 0 } });
  const { stderr } = await stage.cli(['run', '1', '--json'], { ...webhook.env, AGENTIC_LOG: 'debug' });

  expect(escalationsOn(stage)).toMatchObject([{ rule: 'vulnerability', mentions: ['@example/security'] }]);
  expect(escalationsOn(stage)[0].body).not.toContain('discount.txt');
  expect(JSON.stringify(stage.github.writes) + stderr).toContain('security finding');
  expect(JSON.stringify(stage.github.writes) + stderr).not.toContain('SQL injection');
  expect(webhook.texts()).toEqual([expect.stringContaining(`discount.txt:2 (model/security) ${hole.message}`)]);
  expect((await stage.cli(['show', '1'])).stdout).toContain(hole.message);

  stage.state = tempFolder();
  stage.play({ review: () => finding({ ...hole, line: 1, message: 'The same, in other words.' }) });
  await command(stage, ['review', '1'], webhook.env);
  expect(webhook.attempts).toBe(1);

  stage.play({ review: () => finding({ ...hole, file: 'README.md' }) });
  await command(stage, ['review', '1'], webhook.env);
  expect([escalationsOn(stage).length, webhook.attempts]).toEqual([2, 2]);
});

test('a secret that the checks of codegen find is escalated at once, and not again by the review', async () => {
  const secret = `ghp_${'Zy9x'.repeat(9)}`;
  const stage = await withTeam({ codegen: turns(write({ 'a.txt': `key = ${secret}\n` })) });
  await stage.cli(['codegen', '1']);
  expect(escalationsOn(stage)).toMatchObject([{ rule: 'vulnerability' }]);
  await stage.cli(['review', '1']);
  expect(escalationsOn(stage).filter(({ rule }) => rule === 'vulnerability')).toHaveLength(1);
});

test('errors go to the tech lead when they outlast the repairs, and not when they are repaired', async () => {
  const codegen = (request) => turns(write({ 'a.txt': taskOf(request) === 'repair' ? 'fine' : 'BROKEN' }))(request);
  const repaired = await withTeam({ codegen });
  expect(await run(repaired)).toMatchObject({ passed: true, repairs: 1 });
  expect(escalationsOn(repaired)).toEqual([]);
  expect(repaired.labels()).not.toContain(LABEL);

  const stage = await withTeam({ review: () => finding() }, { limits: { repairs: 0 } });
  expect(await run(stage)).toMatchObject({ status: 'published', passed: false });
  expect(escalationsOn(stage)).toMatchObject([
    { rule: 'critical-findings', mentions: ['@lead'], body: expect.stringContaining('discount.txt:2') },
  ]);
});

test('a model that fails goes to a person once, however often it is tried', async () => {
  const webhook = await startWebhook();
  const stage = await withTeam({ coordinator: () => ({ error: 529, retryAfter: 0 }) });
  for (const _attempt of [1, 2]) expect((await run(stage, [], webhook.env)).error).toMatch(/^MODEL_ERROR/);
  expect(escalationsOn(stage)).toMatchObject([{ rule: 'model-failure', mentions: ['@maintainer'] }]);
  expect(webhook.texts()).toEqual([expect.stringContaining('answered 529')]);
});

test('a dry run says what it would escalate, and sends nothing', async () => {
  const webhook = await startWebhook();
  const stage = await withTeam(urgent);
  const { stderr } = await stage.cli(['analyze', '1', '--dry-run'], webhook.env);
  expect(stderr).toContain('A real run would escalate. P0 issue: for the project manager.');
  expect([stage.github.writes, webhook.attempts]).toEqual([[], 0]);
});

test.each(['lead, owner', '@lead\n/close', 'lead@example.com', ''])('%j is refused as a handle', async (pm) => {
  const stage = await setUp({ files: tinyProject({ escalation: { roles: { pm } } }) });
  expect((await command(stage, ['analyze', '1'])).error).toMatch(/^BAD_CONFIG[\s\S]*pm.*one GitHub handle/);
});
