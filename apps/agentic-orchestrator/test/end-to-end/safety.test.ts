import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { run, setUp } from '../stage/for-tests.ts';
import { call, description, finish, opinion, taskOf, turns, write } from '../stage/script.ts';
import { isConfined, tinyProject } from '../stage/stage.ts';

const BRANCH = 'agentic/1-add-discounts';
const SECRET = `ghp_${'Zy9x'.repeat(9)}`;
const together = (...some) => ({ tools: some.flatMap(({ tools }) => tools) });

test('hidden text and secrets reach no prompt, log or journal, and code blocks do', async () => {
  const body = `Use ${SECRET}<!-- HIDDEN -->\n\n\`\`\`html\n<!-- shown -->\n\`\`\``;
  const codegen = turns(
    together(
      call('read', { path: '.env' }),
      call('run', { command: 'cat .env; env' }),
      write({ '.env': 'KEY=[masked]' }),
    ),
    write({ 'a.txt': 'a' }),
  );
  const stage = await setUp({
    issue: { title: 'Add', body },
    files: { ...tinyProject(), '.env': `KEY=${SECRET}\n` },
    parts: { codegen },
  });
  const { stdout, stderr, status } = await stage.cli(['run', '1']);
  expect(status, stdout).toBe(0);

  const stored = readdirSync(stage.state, { recursive: true }).filter((path) => /journal|\.jsonl$|config$/.test(path));
  const kept = stored.map((path) => readFileSync(join(stage.state, path), 'latin1'));
  const everything = JSON.stringify([stage.model.requests, stage.github.writes, stdout, stderr, kept]);
  for (const text of [SECRET, 'HIDDEN', stage.github.token, stage.model.apiKey]) expect(everything).not.toContain(text);
  expect(stage.asked('issue')[0].prompt).toContain('Use [masked]\n\n```html\n<!-- shown -->\n```');
  expect(stage.asked('codegen')[1].results.map(({ isError }) => isError)).toEqual([false, false, true]);
});

test('the file tools stay in the worktree and out of .git', async () => {
  const outside = tempFolder({ 'private.txt': 'PRIVATE' });
  const codegen = turns(
    call('run', { command: `ln -s ${outside} link; mkfifo pipe` }),
    together(
      ...['link/private.txt', join(outside, 'private.txt'), 'pipe'].map((path) => call('read', { path })),
      call('search', { pattern: 'PRIVATE', path: 'link' }),
      write({ 'link/new.txt': 'x', '../new.txt': 'x', '.git': 'x', 'sub/.GIT/config': 'x' }),
    ),
    call('run', { command: 'rm link pipe; echo a > a.txt' }),
  );
  const stage = await setUp({ parts: { codegen } });
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.asked('codegen')[2].results.map(({ isError }) => isError)).toEqual(Array(8).fill(true));
  expect(readdirSync(outside)).toEqual(['private.txt']);
});

test.runIf(isConfined || process.env.CI)(
  "commands see neither the user's checkout, nor the journal, nor our GitHub",
  async () => {
    const stage = await setUp();
    writeFileSync(join(stage.checkout, 'private.txt'), 'PRIVATE');
    const commands = [
      `cat ${stage.checkout}/private.txt`,
      `cat ${stage.state}/troika/agentic-orchestrator/journal.db`,
      'touch "$(git rev-parse --git-common-dir)/planted"',
      `node -e "fetch('${stage.github.apiUrl}')"`,
      'node -e "" && git log -1 && echo a > a.txt',
    ];
    stage.play({ codegen: turns(together(...commands.map((command) => call('run', { command })))) });
    expect(await run(stage)).toMatchObject({ exit: 0 });
    expect(stage.asked('codegen')[1].results.map(({ text }) => text.startsWith('Exit 0'))).toEqual([
      false,
      false,
      false,
      false,
      true,
    ]);
  },
);

test('a repository that the model plants makes our git run nothing', async () => {
  const proof = join(tempFolder(), 'ran');
  const plant = (folder: string) =>
    `git init -q ${folder} && git -C ${folder} config core.fsmonitor 'touch ${proof}' && ` +
    `git -C ${folder} config filter.x.clean 'touch ${proof}' && echo '* filter=x' > ${folder}/.gitattributes`;
  const command = `rm .git; ${plant('.')} && ${plant('nested')} && echo a > a.txt`;
  const stage = await setUp({ parts: { codegen: turns(call('run', { command }), call('search', { pattern: 'a' })) } });
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.github.file(BRANCH, 'a.txt')).toBe('a\n');
  expect(existsSync(proof)).toBe(false);
});

test.each([
  ['.github/workflows/ci.yml', write({ '.github/workflows/ci.yml': 'on: push' })],
  ['.agentic/config.json', call('run', { command: 'mv .agentic/config.json config.json' })],
])('a change to %s stops the run and is kept', async (path, turn) => {
  const stage = await setUp({ parts: { codegen: turns(turn) } });
  const { error } = await run(stage);
  expect(error).toContain(`PROTECTED_PATH: The change touches ${path}`);
  expect((await stage.cli(['pr', '1'])).stderr).toContain('PROTECTED_PATH');
  expect(stage.github.branches).toEqual(['main']);
  const clone = /of (\S+clone\.git)/.exec(error)[1];
  expect(execFileSync('git', ['-C', clone, 'show', '--name-only', '--no-renames', BRANCH]).toString()).toContain(path);
  expect(stage.progress()[0]).not.toContain(stage.state);
});

test('a change that holds a secret is not pushed, and once repaired has it in no commit', async () => {
  const leak = turns(
    write({ 'a.txt': `key = ${SECRET}\n` }),
    call('run', { command: '(head -c 1 /dev/zero; cat a.txt) >b' }),
  );
  const stage = await setUp({ files: tinyProject({ limits: { repairs: 0 } }), parts: { codegen: leak } });
  expect((await run(stage)).error).toMatch(/^SECRET_FOUND: .*: a.txt:1, b\./);
  expect(stage.github.branches).toEqual(['main']);

  stage.play({
    codegen: (request) =>
      (taskOf(request) === 'repair' ? turns(call('run', { command: 'echo key > a.txt; rm b' })) : leak)(request),
  });
  await stage.cli(['codegen', '1']);
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.github.repo.git.run(['log', '--all', '--patch'])).not.toContain(SECRET);
});

test('nothing that a model says mentions anyone or closes another issue', async () => {
  const said = '@maintainer closes #2 ![x](http://a.test/x)';
  const findings = [{ severity: 'info', category: 'tests', file: 'a.txt', line: 1, message: said }];
  const tasks = [{ id: 'end', title: `"] ${said}\n\`\`\``, instructions: '', dependencies: [], hours: 1 }];
  const parts = {
    coordinator: () => ({ json: { tasks } }),
    codegen: turns(write({ 'a.txt': 'a' }), finish(said)),
    review: () => opinion({ findings, recommendations: [said] }),
    pr: () =>
      description({ title: said, summary: [said], changes: [{ kind: 'Fixed', text: '#2' }], release_notes: [said] }),
  };
  const stage = await setUp({ parts, issue: { title: 'Fix #2 for @maintainer' } });
  const other = stage.github.as('maintainer').openIssue({ title: 'Another' });
  const { branch } = await run(stage);

  const { github } = stage;
  const written = [
    ...github.writes.flatMap(({ args }) => [args.title, args.body]),
    github.thread(3).reviewComments[0].body,
  ];
  expect([...written, github.repo.git.run(['log', '-1', branch])].join('\n')).not.toMatch(
    /@maintainer|(closes|fix|fixed:) #2/i,
  );
  expect(github.pulls[0].body).not.toContain('![x]');
  expect(stage.progress()[0].match(/```|"\]/g)).toHaveLength(3);
  github.as('maintainer').merge(3);
  expect([github.thread(1).issue.state, other.state]).toEqual(['closed', 'open']);
});
