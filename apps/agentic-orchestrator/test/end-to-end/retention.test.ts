import { existsSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { command, run, setUp } from '../stage/for-tests.ts';

test("an idle run's folder is removed after 14 days, and the run can still be published", async () => {
  const stage = await setUp();
  const folder = dirname((await run(stage, ['--dry-run'])).text_path);
  stage.github.as('reader').openIssue({ title: 'Another' });
  const isKeptAfter = async (days) => {
    const then = new Date(Date.now() - days * 24 * 60 * 60 * 1000);
    utimesSync(folder, then, then);
    await command(stage, ['analyze', '2']);
    return existsSync(folder);
  };
  expect([await isKeptAfter(13), await isKeptAfter(15)]).toEqual([true, false]);
  const asked = stage.model.requests.length;
  expect(await run(stage)).toMatchObject({ status: 'published', passed: true });
  expect(stage.model.requests).toHaveLength(asked);
});
