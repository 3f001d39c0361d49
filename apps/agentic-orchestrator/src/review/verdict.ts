import type { Finding, Gate, Issue, ReviewOutput, Severity } from './review-output.ts';

/** Under this score the work is better begun again than repaired. */
export const REGENERATE_BELOW = 60;

export const PERFORMANCE_GATE = 75;
const COVERAGE_GATE = 70;
const RANK: Record<Severity, number> = { error: 0, warning: 1, info: 2 };

const GATES: { name: Gate['name']; limit: number; isCeiling?: true; advice: string }[] = [
  { name: 'quality_score', limit: 80, advice: 'Fix every error, then the warnings.' },
  {
    name: 'security_vulnerabilities',
    limit: 0,
    isCeiling: true,
    advice: 'Remove the secrets, and replace or upgrade the vulnerable dependencies.',
  },
  { name: 'type_errors', limit: 0, isCeiling: true, advice: 'Fix the type errors.' },
  { name: 'test_coverage', limit: COVERAGE_GATE, advice: 'Add tests that run the changed lines.' },
  { name: 'performance_score', limit: PERFORMANCE_GATE, advice: 'Win back the speed that the benchmark has lost.' },
];

/** All that was measured, before it is judged. */
export type Evidence = Omit<ReviewOutput, 'quality_score' | 'passed' | 'gates'>;

/** One error is enough to fail, and five call for a new start. The formula is explained in docs/review.md. */
function qualityScore(issues: readonly Issue[], coverage: number | null): number {
  const count = (severity: Severity): number => issues.filter((issue) => issue.severity === severity).length;
  const errors = count('error') > 0 ? 20 + 5 * count('error') : 0;
  const warnings = Math.min(30, 2 * count('warning'));
  const untested = Math.max(0, COVERAGE_GATE - (coverage ?? COVERAGE_GATE)) / 2;
  return Math.max(0, Math.floor(100 - errors - warnings - untested));
}

export function judge(evidence: Evidence): ReviewOutput {
  const figures = { ...evidence, quality_score: qualityScore(evidence.issues, evidence.test_coverage) };
  const gates = GATES.map(({ name, limit, isCeiling }): Gate => {
    const value = figures[name];
    const passed = value === null ? null : isCeiling ? value <= limit : value >= limit;
    return { name, requirement: isCeiling ? `= ${limit}` : `>= ${limit}`, value, passed };
  });
  const advice = GATES.filter((_, index) => gates[index]?.passed === false).map((gate) => gate.advice);
  return {
    quality_score: figures.quality_score,
    passed: advice.length === 0,
    issues: evidence.issues.toSorted((a, b) => RANK[a.severity] - RANK[b.severity]),
    security_vulnerabilities: evidence.security_vulnerabilities,
    performance_score: evidence.performance_score,
    recommendations: [...new Set([...advice, ...evidence.recommendations])],
    type_errors: evidence.type_errors,
    test_coverage: evidence.test_coverage,
    not_measured: evidence.not_measured,
    gates,
    checks: evidence.checks,
  };
}

export interface ModelReview {
  issues: readonly Issue[];
  recommendations?: readonly string[] | undefined;
  approved?: boolean | undefined;
}

const REJECTION: Issue = {
  severity: 'error',
  file: '',
  line: 0,
  message: 'The reviewing model rejected the change.',
  rule: 'model/rejected',
};

/** A model can only add findings, and a finding can only lower the score: so it never raises a verdict. */
export function addModelReview(
  measured: ReviewOutput,
  { issues, recommendations = [], approved }: ModelReview,
): ReviewOutput {
  const isBareRejection = approved === false && !issues.some(({ severity }) => severity === 'error');
  const added = [...issues, ...(isBareRejection ? [REJECTION] : [])].map(
    (issue): Finding => ({ ...issue, source: 'model' }),
  );
  return judge({
    ...measured,
    issues: [...measured.issues, ...added],
    recommendations: [...measured.recommendations, ...recommendations],
  });
}
