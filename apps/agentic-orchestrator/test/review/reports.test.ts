import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isOutOfReach, parseAudit } from '../../src/review/reports/audit.ts';
import { parseDiagnostics } from '../../src/review/reports/diagnostics.ts';
import { parseEslint } from '../../src/review/reports/eslint.ts';
import { parseLcov } from '../../src/review/reports/lcov.ts';
import { parseSarif } from '../../src/review/reports/sarif.ts';
import { countPassedTests } from '../../src/review/reports/test-results.ts';

it("reads ESLint's report, with a file that does not parse", () => {
  const messages = [
    { ruleId: 'eqeqeq', severity: 1, message: 'Use ===', line: 3 },
    { ruleId: null, fatal: true, severity: 2, message: 'Parsing error' },
  ];
  expect(parseEslint(JSON.stringify([{ filePath: '/a.js', messages }]))).toEqual([
    { severity: 'warning', file: '/a.js', line: 3, message: 'Use ===', rule: 'eqeqeq' },
    { severity: 'error', file: '/a.js', line: 0, message: 'Parsing error', rule: 'eslint' },
  ]);
});

it("follows SARIF's defaults, suppressions and word of failure", () => {
  const tool = { driver: { name: 'scan', rules: [{ id: 'A', defaultConfiguration: { level: 'error' } }] } };
  const message = { text: 'Bad' };
  const locations = [{ physicalLocation: { artifactLocation: { uri: 'file:///%E6%97%A5/100%.py' } } }];
  const results = [
    { ruleIndex: 0, message, locations },
    { message },
    { message, kind: 'pass' },
    { message, suppressions: [{ kind: 'inSource' }] },
  ];
  expect(parseSarif(JSON.stringify({ runs: [{ tool, results }] }))).toMatchObject([
    { severity: 'error', rule: 'A', file: '/日/100%.py' },
    { severity: 'warning', rule: 'scan', file: '' },
  ]);
  const failed = { runs: [{ tool, results: [], invocations: [{ executionSuccessful: false }] }] };
  expect(() => parseSarif(JSON.stringify(failed))).toThrow('scan says that it failed');
});

it('reads the audits of pnpm and Yarn, and takes no error for a clean report', () => {
  const advisory = { module_name: 'a', title: 'Flaw', severity: 'low', url: null };
  const events = [
    { type: 'auditAdvisory', data: { advisory } },
    { type: 'auditAdvisory', data: { advisory } },
    { type: 'auditSummary', data: {} },
  ];
  for (const json of [
    JSON.stringify({ advisories: { 1: advisory } }),
    events.map((event) => JSON.stringify(event)).join('\n'),
  ]) {
    expect(parseAudit(json)).toMatchObject([{ message: 'a: Flaw (low)' }]);
  }
  expect(() => parseAudit('{"error":{}}')).toThrow();
});

it("knows Yarn's words for a registry that has no audit", () => {
  expect(isOutOfReach('Request "http://127.0.0.1/audits" returned a 405')).toBe(true);
});

it.each([
  ['app/(shop)/a b.ts(3,9): error TS2322: Wrong', { file: 'app/(shop)/a b.ts', line: 3, rule: 'TS2322' }],
  ['a.py:4: note: See here', { file: 'a.py', line: 4, severity: 'info' }],
  ['./a.go:7:2: unreachable code', { file: './a.go', line: 7, severity: 'error', message: 'unreachable code' }],
  ['[warn] src/a.ts', { file: 'src/a.ts', line: 0 }],
])('reads the line %s', (line, issue) => {
  expect(parseDiagnostics(`Checking\r\n${line}\r\n`, 'lint')).toMatchObject([issue]);
});

it.each([
  ['ℹ tests 0\nℹ pass 0', 0],
  ['  12 passing (4ms)', 12],
  ['test result: ok. 3 passed; 0 failed\ntest result: ok. 0 passed; 0 failed', 3],
  ['?   a [no test files]', 0],
  ['?   a [no test files]\nok  b 0.1s', undefined],
])('counts the tests in %j', (output, count) => {
  expect(countPassedTests(output)).toBe(count);
});

it('counts a line as run if any record of its file says so', () => {
  const records = fc.array(fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.nat(2))), { minLength: 1 });
  const property = fc.property(records, fc.constantFrom('\n', '\r\n'), (all, newline) => {
    const rows = all.flatMap((record) => [
      'SF:a.ts',
      ...record.map((hit) => `DA:${hit}`),
      'BRDA:1,0,0,1',
      'end_of_record',
    ]);
    const expected = all.flat().map(([line]) => [line, all.flat().some(([other, hits]) => other === line && hits > 0)]);
    expect(parseLcov(rows.join(newline), (path) => path)).toEqual(new Map([['a.ts', new Map(expected)]]));
  });
  fc.assert(property, { seed: 1 });
});
