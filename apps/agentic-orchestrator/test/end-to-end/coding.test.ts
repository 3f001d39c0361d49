import { expect, test } from 'vitest';
import { command, run, setUp } from '../stage/for-tests.ts';
import { call, finish, opinion, plan, taskOf, turns, write } from '../stage/script.ts';
import { tinyProject } from '../stage/stage.ts';

const BRANCH = 'agentic/1-add-discounts';
const edit = (path: string, old_text: string, new_text: string) => call('edit', { path, old_text, new_text });
const together = (...some) => ({ tools: some.flatMap(({ tools }) => tools) });
const error = (message: string) => ({ severity: 'error', category: 'correctness', file: '', line: 0, message });

/** Holds each caller until `count` have come, which only tasks that run at once can do. */
function meetingOf(count: number) {
  const waiting = [];
  return () => new Promise((resolve) => waiting.push(resolve) >= count && waiting.map((release) => release()));
}

test('CRLF, Shift JIS, a rename with an edit and an executable bit all arrive byte for byte', async () => {
  const shiftJis = (value: string) =>
    Buffer.concat([Buffer.from([0x8a, 0x84, 0x88, 0xf8]), Buffer.from(` = ${value}\r\n`)]);
  const long = Array.from({ length: 20 }, (_, line) => `line ${line}\n`).join('');
  const files = {
    ...tinyProject(),
    'dos.txt': 'a\r\nb\r\n',
    'whole.txt': 'a\r\n',
    'sjis.txt': shiftJis('1'),
    'old.txt': long,
  };
  const codegen = turns(
    together(edit('dos.txt', 'a\nb', 'a\nx\nb'), edit('sjis.txt', '= 1', '= 2'), write({ 'whole.txt': 'y\nz\n' })),
    together(call('run', { command: 'mv old.txt new.txt && chmod +x new.txt' }), edit('new.txt', 'line 7', 'seven')),
  );
  const stage = await setUp({ files, parts: { codegen } });

  const { generated_files } = await command(stage, ['codegen', '1']);
  expect(generated_files).toContainEqual({ path: 'new.txt', type: 'source', status: 'renamed' });
  await command(stage, ['pr', '1']);
  const { git } = stage.github.repo;
  expect(git.read(BRANCH, 'sjis.txt')).toEqual(shiftJis('2'));
  expect(['dos.txt', 'whole.txt', 'new.txt', 'old.txt'].map((path) => stage.github.file(BRANCH, path))).toEqual([
    'a\r\nx\r\nb\r\n',
    'y\r\nz\r\n',
    long.replace('line 7', 'seven'),
    undefined,
  ]);
  expect(git.run(['ls-tree', BRANCH, 'new.txt'])).toMatch(/^100755/);
});

test('a faulty tool call is explained to the model, and keeps it from finishing in that turn', async () => {
  const faulty = together(
    call('reed'),
    call('read'),
    call('read', { path: 'none' }),
    call('search', { pattern: '(' }),
    finish(),
  );
  const paged = together(call('read', { path: 'long.txt' }), call('run', { command: 'git diff HEAD --stat; exit 3' }));
  const stage = await setUp({ parts: { codegen: turns(faulty, write({ 'long.txt': 'x\n'.repeat(1500) }), paged) } });
  expect(await run(stage)).toMatchObject({ exit: 0 });

  const [, { results }, , last] = stage.asked('codegen');
  expect(results.map(({ isError }) => isError)).toEqual([true, true, true, true, true]);
  expect(results[0].text).toContain('Did you mean "read"?');
  expect(last.results[0].text).toMatch(/1000\tx\n\[1500 lines in all. Go on with from_line 1001.\]$/);
  expect(last.results[1].text).toMatch(/^Exit 3\.\n.*long.txt \| 1500/);
});

test('independent tasks run at once, and one that depends on them sees their work', async () => {
  const meet = meetingOf(3);
  const codegen = async (request) => {
    const id = taskOf(request);
    if (id === 'all') return turns(call('run', { command: 'cat a.txt b.txt c.txt > all.txt' }))(request);
    if (request.turn === 0) await meet();
    return turns(write({ [`${id}.txt`]: id }))(request);
  };
  const stage = await setUp({
    parts: { codegen, coordinator: () => plan({ all: ['a', 'b', 'c'], a: [], b: [], c: [] }) },
  });
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.github.file(BRANCH, 'all.txt')).toBe('abc');
});

test('a task that conflicts is redone on the merged tree', async () => {
  const meet = meetingOf(2);
  const codegen = async (request) => {
    if (request.turn === 0 && !request.prompt.includes('conflicted')) await meet();
    return turns(call('run', { command: `echo ${taskOf(request)} >> README.md` }))(request);
  };
  const stage = await setUp({ parts: { codegen, coordinator: () => plan({ a: [], b: [] }) } });
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.github.file(BRANCH, 'README.md')).toMatch(/^# Shop\n(a\nb|b\na)\n$/);
  expect(stage.asked('codegen').at(-1).prompt).toContain('conflicted with merged work in README.md');
});

test('when one task fails, the one beside it is finished and kept', async () => {
  const meet = meetingOf(2);
  const works = (request) => turns(write({ [`${taskOf(request)}.txt`]: 'x' }))(request);
  const codegen = async (request) => {
    if (request.turn === 0) await meet();
    return taskOf(request) === 'a' ? { text: 'No.', stop: 'refusal' } : works(request);
  };
  const stage = await setUp({ parts: { codegen, coordinator: () => plan({ a: [], b: [], c: ['a'] }) } });
  expect((await run(stage)).error).toMatch(/^MODEL_STOPPED/);
  stage.play({ codegen: works });
  expect(await run(stage)).toMatchObject({ exit: 0 });
  expect(stage.asked('codegen').map(taskOf).sort().join('')).toBe('aaabbcc');
});

test('under 60 the work is begun again, with the findings', async () => {
  const codegen = (request) =>
    turns(write({ [request.prompt.includes('Wrong 4') ? 'second.txt' : 'first.txt']: 'x' }))(request);
  const findings = [0, 1, 2, 3, 4].map((index) => error(`Wrong ${index}`));
  const review = ({ prompt }) => opinion(prompt.includes('first.txt') ? { findings } : {});
  const stage = await setUp({ parts: { codegen, review } });
  expect(await run(stage)).toMatchObject({ passed: true, repairs: 1 });
  expect(['first.txt', 'second.txt'].map((path) => stage.github.file(BRANCH, path))).toEqual([undefined, 'x']);
});

test('when the repairs run out, the draft is marked as not passing, whatever the model thinks', async () => {
  const stage = await setUp({ parts: { codegen: turns(call('run', { command: 'echo BROKEN >> a.txt' })) } });
  expect(await run(stage)).toMatchObject({ exit: 1, status: 'published', passed: false, repairs: 2 });
  expect(stage.github.pulls).toMatchObject([{ draft: true, title: '[Not passing] Add percentage discounts' }]);
  expect(stage.github.pulls[0].body).toMatch(/does not pass its review[\s\S]*- \[ \] test, /);
  expect(await run(stage)).toMatchObject({ exit: 1, status: 'waiting_for_review', passed: false });
});
