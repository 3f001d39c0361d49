import { existsSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Clone } from '../../src/clone/clone.ts';
import { command, run, setUp } from '../stage/for-tests.ts';
import { plan, taskOf, turns, write } from '../stage/script.ts';

const daysAgo = (days: number) => new Date(Date.now() - days * 24 * 60 * 60 * 1000);
const age = (path: string, days: number) => utimesSync(path, daysAgo(days), daysAgo(days));

test("an idle run's folder is removed after 14 days, and the run can still be published", async () => {
  const stage = await setUp();
  const folder = dirname((await run(stage, ['--dry-run'])).text_path);
  stage.github.as('reader').openIssue({ title: 'Another' });
  const isKeptAfter = async (days) => {
    age(folder, days);
    await command(stage, ['analyze', '2']);
    return existsSync(folder);
  };
  expect([await isKeptAfter(13), await isKeptAfter(15)]).toEqual([true, false]);
  const asked = stage.model.requests.length;
  expect(await run(stage)).toMatchObject({ status: 'published', passed: true });
  expect(stage.model.requests).toHaveLength(asked);
});

test("the clone loses what is a year old, but for an unfinished run's commits", async () => {
  const codegen = (request) => (taskOf(request) === 'b' ? { error: 400 } : turns(write({ 'a.txt': 'a' }))(request));
  const stage = await setUp({ parts: { coordinator: () => plan({ a: [], b: ['a'] }), codegen } });
  const folder = dirname(dirname(/kept in (\S+),/.exec((await run(stage)).error)[1]));
  const clone = new Clone(join(folder, 'clone.git'));
  const branchFrom = async (days: number) => {
    const person = `Someone <someone@example.com> ${Math.floor(daysAgo(days).getTime() / 1000)} +0000`;
    const input = `tree ${await clone.treeOf('refs/agentic/1/base')}\nauthor ${person}\ncommitter ${person}\n\nWork\n`;
    const commit = await clone.git(['hash-object', '-w', '-t', 'commit', '--stdin'], { input });
    await clone.setRef(`refs/heads/work-${days}`, commit);
    return commit;
  };
  const commits = [await branchFrom(360), await branchFrom(370)];
  const objects = join(clone.gitDir, 'objects');
  for (const name of readdirSync(objects, { recursive: true })) age(join(objects, name), 370);
  writeFileSync(join(clone.gitDir, 'packed-refs.lock'), '');
  stage.github.as('reader').openIssue({ title: 'Another' });
  const foundAfter = async (days: number) => {
    age(join(folder, 'tidied'), days);
    await command(stage, ['analyze', '2']);
    return Promise.all(commits.map((commit) => clone.find(commit)));
  };
  expect([await foundAfter(29), await foundAfter(31)]).toEqual([commits, [commits[0], undefined]]);

  stage.play({ codegen: turns(write({ 'b.txt': 'b' })) });
  expect(await run(stage)).toMatchObject({ status: 'published' });
  expect(stage.github.file(stage.github.pulls[0].head.ref, 'a.txt')).toBe('a');
});
