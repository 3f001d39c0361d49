import fc from 'fast-check';
import { expect, it } from 'vitest';
import { addModelReview, judge } from '../../src/review/verdict.ts';

const clean = {
  issues: [],
  security_vulnerabilities: 0,
  type_errors: 0,
  test_coverage: 70,
  performance_score: 75,
  recommendations: [],
  not_measured: {},
  checks: [],
};
const issues = (severity, count) => Array(count).fill({ severity, file: '', line: 0, message: '', rule: '' });

it.each([
  [{}, 100, true],
  [{ type_errors: null, test_coverage: null, performance_score: null }, 100, true],
  [{ issues: issues('info', 50) }, 100, true],
  [{ issues: issues('warning', 10) }, 80, true],
  [{ issues: issues('warning', 99) }, 70, false],
  [{ issues: issues('error', 1) }, 75, false],
  [{ issues: issues('error', 5) }, 55, false],
  [{ test_coverage: 69.9 }, 99, false],
  [{ performance_score: 74 }, 100, false],
  [{ type_errors: 1 }, 100, false],
  [{ security_vulnerabilities: 1 }, 100, false],
])('judges case %#', (evidence, quality_score, passed) => {
  expect(judge({ ...clean, ...evidence })).toMatchObject({ quality_score, passed });
});

it('lets a model lower a verdict, and never raise it', () => {
  const found = fc.array(
    fc.constantFrom('error', 'warning', 'info').map((severity) => issues(severity, 1)[0]),
    { maxLength: 4 },
  );
  const percent = fc.option(fc.nat(100));
  const evidence = fc.record({ issues: found, test_coverage: percent, performance_score: percent });
  const property = fc.property(evidence, fc.record({ issues: found, approved: fc.boolean() }), (facts, opinion) => {
    const before = judge({ ...clean, ...facts });
    const after = addModelReview(before, opinion);
    expect(after.quality_score).toBeLessThanOrEqual(before.quality_score);
    if (!before.passed || !opinion.approved) expect(after.passed).toBe(false);
  });
  fc.assert(property, { seed: 1 });
});
