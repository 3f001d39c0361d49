import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { labelSet } from '../../src/agents/issue/label-set.ts';
import { configJsonSchema, parseConfig } from '../../src/settings/config.ts';
import { repositoryIn } from '../../src/settings/project.ts';

const parse = (text: string) => parseConfig(Buffer.from(text), 'main');
const names = (text: string) =>
  Object.values(labelSet(parse(text).labels)).map((family) => Object.values(family).map(({ name }) => name));

test('the defaults', () => {
  expect(parseConfig(undefined, 'main')).toMatchObject({
    models: { issue: 'claude-haiku-5-5', codegen: 'claude-sonnet-5-6' },
    limits: { stepsPerTask: 100, minutesPerTask: 30, repairs: 2 },
  });
  expect(names('{}')).toEqual([
    ['00.未着手', '01.設計中', '02.実装中', '03.レビュー中', '04.テスト中', '05.完了'],
    ['\u27a1\ufe0fP0-緊急', '\u27a1\ufe0fP1-高', '\u27a1\ufe0fP2-中', '\u27a1\ufe0fP3-低'],
    ['🔴Critical', '🟡High', '🟢Medium', '\u26aa\ufe0fLow'],
  ]);
});

test('a file with a BOM, CRLF and comments is read, and names can be set one by one', () => {
  const text = '\ufeff{\r\n// ours\r\n"labels": {"set": "en", "priority": {"P0": "urgent"},},\r\n}';
  expect(names(text)[1]).toEqual(['urgent', 'priority: P1', 'priority: P2', 'priority: P3']);
});

test.each([
  ['{\n "limits": {"repair": 1}}', /config.json:2:13: Unknown key "repair". Did you mean "repairs"/],
  ['{"limits": {"repairs": "2"}}', /without quotes/],
  ['{"sandbox": "none"}', /Unknown key "sandbox"/],
  ['{"labels": {"status": {"todo": "New", "done": "new"}}}', /a name of its own/],
])('%s is refused with its place and cause', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('config.schema.json is current', () => {
  expect(JSON.parse(readFileSync(new URL('../../config.schema.json', import.meta.url), 'utf8'))).toEqual(
    configJsonSchema(),
  );
});

test.each(['a/b.js', 'git@github.com:a/b.js.git', 'https://me:pw@github.com/a/b.js/', 'ssh://git@host:22/a/b.js.git'])(
  '%s names its repository',
  (text) => {
    expect(repositoryIn(text)).toEqual({ owner: 'a', repo: 'b.js' });
  },
);

test('a check of the wrong shape is told the right ones', () => {
  expect(() => parseConfig(Buffer.from('{"checks": {"test": false}}'), 'main')).toThrow(
    'Write a command, or {command, lcov}',
  );
});
