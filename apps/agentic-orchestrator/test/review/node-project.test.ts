import { readdirSync, statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { startRegistry } from '../confinement/registry.ts';
import { checkOf, checkout, linkTools, rulesOf } from './checkouts.ts';

const manifest = {
  type: 'module',
  scripts: { lint: 'biome lint --write src', test: 'vitest --coverage' },
  devDependencies: { vitest: '*', '@vitest/coverage-v8': '*', typescript: '*', '@biomejs/biome': '*' },
};
const double = 'export function double(n: number): number {\n  return n * 2;\n}\n';
const half = 'export function half(n: number): number {\n  return n / 2;\n}\n';
const testOf = (name, from, expected) =>
  `import { expect, it } from 'vitest';\nimport { ${name} } from '${from}';\nit('${name}', () => {\n  expect(${name}(4)).toBe(${expected});\n});\n`;

function project(files) {
  const repository = checkout({
    '.gitignore': 'node_modules',
    'package.json': manifest,
    'biome.json': {},
    'tsconfig.json': { compilerOptions: { strict: true, types: [] }, include: ['src'] },
    'src/double.ts': double,
    'test/double.test.ts': testOf('double', '../src/double', 8),
    ...files,
  });
  linkTools(repository);
  return { ...repository, review: (options) => repository.review({ ownCheckout: true, ...options }) };
}

it('passes good uncommitted work, and leaves the checkout as it was', async () => {
  const { write, review, path } = project();
  write({ 'src/[半分].ts': half, 'test/half.test.ts': testOf('half', '../src/[半分]', 2) });
  const state = () =>
    ['.', '.git', '.git/objects', 'src', 'node_modules'].flatMap((folder) =>
      readdirSync(path(folder)).map((name) => [name, statSync(path(`${folder}/${name}`)).mtimeMs]),
    );
  const before = state();
  const output = await review();
  expect(output).toMatchObject({
    passed: true,
    quality_score: 100,
    issues: [],
    type_errors: 0,
    test_coverage: 100,
    performance_score: null,
  });
  expect(Object.keys(output.not_measured)).toEqual(['audit', 'performance_score']);
  expect(checkOf(output, 'test').summary).toBe('2 tests passed, 0 new failures');
  expect(state()).toEqual(before);
});

it("finds each kind of fault, although the change loosens the checks' scripts and settings", async () => {
  const { write, review } = project();
  write({
    'src/double.ts': 'export function double(n): number {\n  debugger;\n  return n * 3;\n}\n',
    'src/half.ts': half,
    'src/types.ts': 'export interface Size {\n  width: number;\n}\n',
    'package.json': { ...manifest, scripts: { lint: 'true', test: 'true' } },
    'tsconfig.json': { compilerOptions: { strict: false } },
    'src/biome.json': { root: false, linter: { enabled: false } },
    'vitest.config.ts': 'export default { test: { include: [], passWithNoTests: true } };',
  });
  const output = await review();
  expect(output.issues.map(({ severity, file, line, rule }) => `${severity} ${file}:${line} ${rule}`)).toEqual([
    'error src/double.ts:2 lint/suspicious/noDebugger',
    'error src/double.ts:1 TS7006',
    'error test/double.test.ts:4 test/failed',
    'warning src/biome.json:0 tampering/config',
    'warning tsconfig.json:0 tampering/config',
    'warning vitest.config.ts:0 tampering/config',
    'warning package.json:0 tampering/config',
    'info src/half.ts:2 coverage/uncovered',
  ]);
  expect(output).toMatchObject({ passed: false, type_errors: 1, test_coverage: 66.6, quality_score: 55 });
});

it("does not hold the base's faults against a change that moves them", async () => {
  const old = `${double}export function old(n): void {\n  debugger;\n}\n`;
  const { write, review, git } = project({
    'src/old.ts': old,
    'test/old.test.ts': testOf('double', '../src/double', 9),
  });
  git('mv', 'src/old.ts', 'src/moved.ts');
  write({ 'src/moved.ts': `// Moved.\n${old}` });
  const output = await review();
  expect(output).toMatchObject({
    passed: true,
    issues: [],
    type_errors: 0,
    not_measured: { test_coverage: 'the change adds no executable line' },
  });
  for (const name of ['lint', 'typecheck', 'test'])
    expect(checkOf(output, name).summary).toContain('not from this change');
});

it('sees an uncaught error behind a test that the base fails too', async () => {
  const { write, review } = project({ 'test/old.test.ts': testOf('double', '../src/double', 9) });
  write({ 'test/new.test.ts': `${testOf('double', '../src/double', 8)}void Promise.reject(new Error('Lost'));` });
  expect((await review()).issues).toMatchObject([{ rule: 'test/unhandled', message: 'Error: Lost' }]);
});

it('fails a linter and a compiler that crash, although they do on the base too', async () => {
  const { write, review } = project({
    'biome.json': { linter: 7 },
    'tsconfig.json': { compilerOptions: { nonsense: 1 } },
  });
  write({ 'README.md': 'Words' });
  const output = await review();
  expect(rulesOf(output)).toEqual(['lint/crashed', 'typecheck/crashed']);
  expect(output).toMatchObject({ passed: false, type_errors: null });
});

it('installs for itself, holds only new advisories against a change, and does not gate on an audit that is down', async () => {
  const advisory = (id) => [
    { id, url: `https://example.com/${id}`, title: `Flaw ${id}`, severity: 'high', vulnerable_versions: '*' },
  ];
  const registry = await startRegistry(['first', 'second'], { first: advisory(1), second: advisory(2) });
  const dependencies = { first: '1.0.0' };
  const scripts = { test: 'node --test' };
  const { write, review } = checkout({
    '.npmrc': `registry=${registry.url}`,
    'package.json': { scripts, dependencies },
    'package-lock.json': {
      lockfileVersion: 3,
      packages: { '': { dependencies }, 'node_modules/first': { version: '1.0.0' } },
    },
    'a.test.js': "require('node:test')('loads', () => require('node:assert').equal(require('first'), 'first'));",
  });
  write({
    'package.json': { scripts, dependencies: { ...dependencies, second: '1.0.0' } },
    'node_modules/first/index.js': 'forged',
  });
  const output = await review();
  expect(output.issues).toMatchObject([{ source: 'audit', message: 'second: Flaw 2 (high) https://example.com/2' }]);
  expect(output).toMatchObject({ passed: false, security_vulnerabilities: 1 });
  registry.isAuditUp = false;
  expect(await review()).toMatchObject({
    passed: true,
    not_measured: { audit: expect.stringContaining('out of reach') },
  });
});

it('sees a failure that comes after one of the base, although the runner is set to bail', async () => {
  const both = `${testOf('double', '../src/double', 9)}it('later', () => expect(double(1)).toBe(2));\n`;
  const { write, review } = project({
    'vitest.config.ts': 'export default { test: { bail: 1 } };',
    'test/double.test.ts': `${both}it('last', () => {});\n`,
  });
  write({ 'src/double.ts': double.replace('* 2', '* 3') });
  const { issues } = await review({ checks: { lint: false, typecheck: false } });
  expect(issues).toMatchObject([{ message: expect.stringMatching(/^later: /) }]);
});

it('does not report zero type errors when a syntax error of the base keeps tsc from looking', async () => {
  const { write, review } = project({ 'src/broken.ts': 'export const a = (;\n' });
  write({ 'src/wrong.ts': "export const n: number = 'text';\n" });
  const output = await review({ checks: { lint: false, test: 'true' } });
  expect(output).toMatchObject({ passed: false, type_errors: null });
  expect(checkOf(output, 'typecheck').summary).toContain('cannot parse src/broken.ts');
});

it("fails a dependency or an override that could run in place of a check's program", async () => {
  const programs = { runner: { check: 'run.sh' }, fake: { check: 'run.sh', node: 'run.sh', own: 'run.sh' } };
  const registry = await startRegistry(['runner', 'fake'], {}, programs);
  const base = { scripts: { test: 'check' }, dependencies: { runner: '1.0.0' } };
  const { write, review } = checkout({ '.npmrc': `registry=${registry.url}`, 'package.json': base });
  const overrides = { runner: { harmless: '2.0.0', matcher: 'npm:fake@1' } };
  write({ 'package.json': { ...base, dependencies: { runner: '1.0.0', fake: '1.0.0' }, overrides } });
  expect((await review()).issues.map(({ message }) => message)).toEqual([
    '"check" could now run from the package fake, in place of the base\'s.',
    '"node" could now run from the package fake, in place of the base\'s.',
    "The override npm:fake@1 could replace part of a check's tool.",
  ]);
});
