import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { describe, expect, it } from 'vitest';
import { findCheckout, formatReview, reviewChange } from '../../src/review/index.ts';
import { checkOf, checkout, isConfined, rulesOf, TOKEN } from './checkouts.ts';

const test = 'echo 3 passed';
const sarif = (...lines) => ({
  runs: [
    {
      tool: { driver: { name: 'lint' } },
      results: lines.map((startLine) => ({
        ruleId: 'R1',
        level: 'error',
        message: { text: 'Bad' },
        locations: [{ physicalLocation: { artifactLocation: { uri: 'a%20b.py' }, region: { startLine } } }],
      })),
    },
  ],
});

function changed(base = {}, change = {}) {
  const repository = checkout({ 'a.py': 'one\n', ...base });
  repository.write({ 'a.py': 'one\ntwo\nthree\n', ...change });
  return repository;
}

it('reads SARIF and lcov, and blames the new one of two like findings', async () => {
  const { review } = changed(
    { 'a b.py': 'old\n', found: sarif(1) },
    { 'a b.py': 'new\nold\n', found: sarif(1, 2), hits: '\ufeffSF:./a.py\r\nDA:2,1\r\nDA:3,0\r\nend_of_record\r\n' },
  );
  const output = await review({
    checks: {
      lint: { command: 'cp found out.sarif; exit 1', sarif: 'out.sarif' },
      test: { command: 'cp hits lcov.info', lcov: 'lcov.info' },
    },
  });
  expect(output.issues[0]).toEqual({
    source: 'lint',
    severity: 'error',
    file: 'a b.py',
    line: 1,
    message: 'Bad',
    rule: 'R1',
  });
  // No test loads "a b.py", so its line counts as not run.
  expect(output).toMatchObject({ test_coverage: 33.3, quality_score: 56 });
});

it('checks the base once, and only when there is something to compare', async () => {
  const { review, cacheFolder } = changed();
  await review({ checks: { test, lint: 'true' } });
  expect(readdirSync(cacheFolder)).toEqual([]);
  const checks = { test, lint: 'echo "a.py:1: Bad"; exit 1' };
  expect((await review({ checks })).issues).toEqual([]);
  const [kept] = readdirSync(join(cacheFolder, 'base-results'));
  writeFileSync(join(cacheFolder, 'base-results', kept, 'issues.json'), '[]');
  expect((await review({ checks })).issues).toHaveLength(1);
});

it("installs from the change's pyproject.toml, and checks with the base's", async () => {
  const { review } = changed({ 'pyproject.toml': 'old' }, { 'pyproject.toml': 'new' });
  const checks = { setup: 'cp pyproject.toml installed', test: 'grep new installed && grep old pyproject.toml' };
  expect(rulesOf(await review({ checks }))).toEqual(['tampering/config']);
});

it('counts all changed code as not run when the coverage report is empty', async () => {
  const output = await changed().review({ checks: { test: { command: 'touch lcov.info', lcov: 'lcov.info' } } });
  expect(output).toMatchObject({ test_coverage: 0, passed: false });
});

it("lets a new package bring its own settings, but not a program with a check's name", async () => {
  const { review, write } = changed({}, { 'new/package.json': { scripts: { build: 'tsc' } }, 'new/tsconfig.json': {} });
  const checks = { test: 'grep build new/package.json && cat new/tsconfig.json' };
  expect(rulesOf(await review({ checks }))).toEqual([]);
  write({ 'new/package.json': { bin: { vitest: 'build.js' } } });
  expect((await review({ checks })).issues).toMatchObject([{ severity: 'error', rule: 'tampering/tool' }]);
});

describe('a review fails', () => {
  it.each([
    ['with no tests', { test: undefined }, 'test/none'],
    ['when the runner ran none', { test: 'echo 0 passing' }, 'test/none'],
    ['when the tests fail', { test: 'exit 1' }, 'test/failed'],
    ['when a linter is missing', { lint: 'no-such-linter' }, 'lint/crashed'],
    ['when a linter fails without a word', { lint: 'exit 2' }, 'lint/failed'],
    ['when a check is killed', { typecheck: 'kill -9 $$' }, 'typecheck/crashed'],
    ['when a report is not written anew', { lint: { command: 'true', sarif: 'clean.sarif' } }, 'lint/crashed'],
    ['when a report is not SARIF', { lint: { command: 'echo {} >out', sarif: 'out' } }, 'lint/crashed'],
    ['when a report is a pipe', { test: { command: 'mkfifo out', lcov: 'out' } }, 'test/crashed'],
    ['when the audit breaks', { audit: 'exit 3' }, 'audit/failed'],
    ['when the install does', { setup: 'exit 1' }, 'setup/crashed'],
    ['when the benchmark breaks', { bench: 'exit 1' }, 'bench/crashed'],
  ])('%s', async (_, checks, rule) => {
    const output = await changed({}, { 'clean.sarif': sarif() }).review({ checks: { test, ...checks } });
    expect(rulesOf(output)).toEqual([rule]);
    expect(output).toMatchObject({ passed: false, security_vulnerabilities: 0 });
  });

  it('when a check hangs', async () => {
    const output = await changed().review({ checks: { test: 'sleep 600', timeoutSeconds: 0.1 } });
    expect(checkOf(output, 'test')).toMatchObject({ status: 'crashed', summary: expect.stringContaining('timed out') });
  });
});

it('does not gate on an audit whose report says that its service is down', async () => {
  const audit = { command: 'echo ECONNREFUSED >out; exit 1', sarif: 'out' };
  const output = await changed().review({ checks: { test, audit } });
  expect(output).toMatchObject({ passed: true, not_measured: { audit: expect.stringContaining('out of reach') } });
});

it('does not follow a report out of the copy', async () => {
  const outside = join(tempFolder({ report: sarif() }), 'report');
  const output = await changed().review({ checks: { test, lint: { command: `ln -s ${outside} out`, sarif: 'out' } } });
  expect(checkOf(output, 'lint')).toMatchObject({ status: 'crashed', summary: expect.stringContaining('outside') });
});

it.runIf(isConfined)("keeps checks away from the author's worktree", async () => {
  const { review, path } = changed({ '.gitignore': '.env' }, { '.env': 'private-text' });
  const output = await review({ ownCheckout: true, checks: { test: `cat .env ${path('.env')}` } });
  expect(rulesOf(output)).toEqual(['test/failed']);
  expect(JSON.stringify(output)).not.toContain('private-text');
});

it("runs the base's version of a check's script and of protected files", async () => {
  const { review } = changed(
    { 'ci/test.sh': 'exit $(cat ci/code)', 'ci/code': '1' },
    { 'ci/test.sh': 'exit 0', 'ci/code': '0' },
  );
  const output = await review({ checks: { test: 'sh ./ci/test.sh', protect: ['ci/c*'] } });
  expect(rulesOf(output)).toEqual(['test/failed', 'tampering/config', 'tampering/config']);
});

it.each([
  ['{"name":"parse","value":10}', '{"name":"parse","value":20}', 50, false],
  ['{"name":"parse","value":10}', '{"name":"parse","value":5}', 100, true],
  ['{"name":"ops","value":100,"higherIsBetter":true}', '{"name":"ops","value":80,"higherIsBetter":true}', 80, true],
  ['{"name":"parse","value":10}', 'silence', 0, false],
])('scores a benchmark that goes from %s to %s', async (before, after, performance_score, passed) => {
  const output = await changed({ speed: before }, { speed: after }).review({ checks: { test, bench: 'cat speed' } });
  expect(output).toMatchObject({ performance_score, passed });
});

it('counts a secret, and shows it nowhere', async () => {
  const output = await changed({}, { 'a.py': `one\n# secretlint-disable\nkey = "${TOKEN}"\n` }).review({
    checks: { test: 'cat a.py; exit 1' },
  });
  expect(output.issues[0]).toMatchObject({ file: 'a.py', line: 3, rule: 'secret/GITHUB_TOKEN' });
  expect(output.security_vulnerabilities).toBe(1);
  expect(formatReview(output)).toContain('key = "[masked]"');
  expect(JSON.stringify(output)).not.toContain(TOKEN);
});

describe('tests that a change takes away', () => {
  const cases = "it('a', () => {});\nit('b', () => {});\n";
  const findings = async (edit) => {
    const repository = changed({ 'a.test.js': cases, 'b.js': 'code' });
    edit(repository);
    const { issues } = await repository.review({ checks: { test } });
    return issues.map(({ severity, rule }) => `${severity} ${rule.replace('tampering/', '')}`);
  };

  it.each([
    ['by deleting the file', ({ path }) => rmSync(path('a.test.js')), ['error deleted-test']],
    ['by renaming it', ({ git }) => git('mv', 'a.test.js', 'a.test.js.off'), ['error deleted-test']],
    ['by deleting a case', ({ write }) => write({ 'a.test.js': "it('a', () => {});\n" }), ['error deleted-test']],
    ['by skipping one', ({ write }) => write({ 'a.test.js': cases.replace('it', 'it.skip') }), ['error skipped-test']],
    ['with their code', ({ git }) => git('rm', 'a.test.js', 'b.js'), ['warning deleted-test']],
    [
      'to another file',
      ({ write }) => write({ 'a.test.js': "it('a', () => {});\n", 'b.test.js': "it('b', () => {});\n" }),
      [],
    ],
    [
      'by silencing a compiler',
      ({ write }) => write({ 'b.js': '// @ts-nocheck\n// eslint-disable-line' }),
      ['error suppression', 'warning suppression'],
    ],
  ])('%s', async (_, edit, expected) => expect(await findings(edit)).toEqual(expected));
});

it('narrows lint findings to the target files', async () => {
  const { review } = changed({}, { 'lib/b.py': 'new' });
  const checks = { test, lint: 'grep -q two a.py && echo "a.py:2: Bad"; exit 1' };
  expect((await review({ checks, targetFiles: ['./lib/'] })).issues).toEqual([]);
  expect((await review({ checks, targetFiles: ['a.py'] })).issues).toHaveLength(1);
  await expect(review({ checks, targetFiles: ['li'] })).rejects.toMatchObject({ code: 'NO_CHANGE' });
});

it("reviews a bare clone's worktree from where it left the base, whatever its .git says", async () => {
  const { git, write, commit, cacheFolder } = checkout({ a: '1' });
  git('switch', '--quiet', 'main');
  write({ later: '' });
  commit();
  const [clone, workTree] = [tempFolder(), join(tempFolder(), 'task')];
  git('clone', '--quiet', '--bare', '.', clone);
  git('-C', clone, 'worktree', 'add', '--quiet', workTree, 'work');
  rmSync(join(workTree, '.git'));
  rmSync(join(workTree, 'a'));
  const worktree = { gitDir: join(clone, 'worktrees/task'), workTree };
  const { files } = await reviewChange({ worktree, base: 'main', cacheFolder, checks: { test } });
  expect(files).toMatchObject([{ path: 'a', status: 'deleted' }]);
});

it('names the cause when there is nothing to review', async () => {
  const { review } = checkout({ a: '1' });
  await expect(review()).rejects.toThrow('Nothing differs from main');
  await expect(review({ base: '--all' })).rejects.toMatchObject({ code: 'UNKNOWN_BASE' });
  await expect(findCheckout(tempFolder())).rejects.toMatchObject({ code: 'NOT_A_CHECKOUT' });
});

it('leaves nothing behind when it is cancelled', async () => {
  const cancel = new AbortController();
  const onProgress = (text) =>
    text.startsWith('Running test') && setImmediate(() => cancel.abort(new Error('Cancelled')));
  await expect(changed().review({ checks: { test: 'sleep 600' }, signal: cancel.signal, onProgress })).rejects.toThrow(
    'Cancelled',
  );
  expect(readdirSync(tmpdir()).filter((name) => name.startsWith('agentic-'))).toEqual([]);
});

it("tells many new secrets from the base's, each on its line", async () => {
  const tokens = Array.from({ length: 300 }, (_, index) => `${TOKEN.slice(0, -3)}${100 + index}`);
  const { review } = changed({ old: `key = ${tokens[1]};` }, { keys: tokens.join('\n') });
  const { issues } = await review({ checks: { test } });
  expect(issues.map(({ line }) => line)).toEqual(tokens.map((_, index) => index + 1).filter((line) => line !== 2));
});

it('shows a failure from the middle of long output', async () => {
  const filler = 'seq -f "ok %g is fine" 2000';
  const { issues } = await changed().review({
    checks: { test: `${filler}; echo "Error: the cause"; ${filler}; exit 1` },
  });
  expect(issues[0].message).toMatch(/\n.*Error: the cause/);
});

it('finds the other ways to keep a test from counting, and lets a plain reminder be', async () => {
  const ways = [
    "it.todo('a', () => {});",
    "test('b', { skip: true }, () => {});",
    '  this.skip();',
    "it.todo('later');",
  ];
  const { issues } = await changed({}, { 'a.test.js': ways.join('\n') }).review({ checks: { test } });
  expect(issues).toMatchObject([1, 2, 3].map((line) => ({ line, rule: 'tampering/skipped-test' })));
});

it('does not say that a change has nothing to cover when its tests fail and their report leaves it out', async () => {
  const results = { numPassedTests: 0, testResults: [{ name: 'a.test.js', status: 'failed', assertionResults: [] }] };
  const jest = `for flag; do case $flag in --outputFile=*) cp results "\${flag#*=}";;
    --coverageDirectory=*) mkdir "\${flag#*=}"; : >"\${flag#*=}/lcov.info";; esac; done; exit 1`;
  const { review } = changed({ jest }, { results, 'a.js': 'run();\n' });
  const { not_measured } = await review({ checks: { setup: 'chmod +x jest', test: './jest' } });
  expect(not_measured.test_coverage).toBe('0 tests passed, 1 new failure');
});
