import type { TimedOutcome } from './checks/run-checks.ts';
import { NOTHING_TO_COVER } from './checks/tools.ts';
import { changedLineCoverage } from './coverage.ts';
import type { ChangedFile } from './diff.ts';
import type { CheckName, Finding } from './review-output.ts';
import { maskSecrets } from './secrets.ts';
import type { Evidence } from './verdict.ts';

const NO_LCOV = 'the test command writes no lcov report (set checks.test.lcov)';

/** A test script may run the linter or the compiler again. Each finding counts once, for the first check to see it. */
function withoutRepeats(outcomes: TimedOutcome[]): Finding[] {
  const firstSeenBy = new Map<string, Finding['source']>();
  return outcomes
    .flatMap(({ findings }) => findings)
    .filter(({ file, line, rule, message, source }) => {
      const key = JSON.stringify([file, line, rule, message]);
      if (!firstSeenBy.has(key)) firstSeenBy.set(key, source);
      return firstSeenBy.get(key) === source;
    });
}

/** Turns the checks' outcomes into figures, each measured or null with its reason. */
export function gatherEvidence(outcomes: TimedOutcome[], tampering: Finding[], files: ChangedFile[]): Evidence {
  const outcome = (name: CheckName): TimedOutcome =>
    outcomes.find((candidate) => candidate.name === name) as TimedOutcome;
  const [audit, typecheck, test, bench] = [outcome('audit'), outcome('typecheck'), outcome('test'), outcome('bench')];
  const gaveResult = ({ measurement }: TimedOutcome): boolean => measurement !== undefined && !measurement.failure;
  const errorsOf = ({ findings }: TimedOutcome): number =>
    findings.filter(({ severity }) => severity === 'error').length;

  const coverage = test.measurement?.coverage && changedLineCoverage(files, test.measurement.coverage);
  const figures = {
    type_errors: gaveResult(typecheck) ? errorsOf(typecheck) : null,
    test_coverage: coverage?.percent ?? null,
    performance_score: bench.performanceScore ?? null,
  };
  const whyNoCoverage = gaveResult(test) ? (test.measurement?.whyNoCoverage ?? NO_LCOV) : test.summary;
  // A runner that cannot compile a file leaves it out of its report.
  const whyNoLines = errorsOf(test) > 0 ? test.summary : NOTHING_TO_COVER;
  const reasons = {
    audit: !gaveResult(audit) && audit.summary,
    type_errors: figures.type_errors === null && typecheck.summary,
    test_coverage: figures.test_coverage === null && (coverage ? whyNoLines : whyNoCoverage),
    performance_score: figures.performance_score === null && bench.summary,
  };
  const issues = [...withoutRepeats(outcomes), ...tampering, ...(coverage?.findings ?? [])];
  const isVulnerability = ({ source, rule, severity }: Finding): boolean =>
    source === 'secrets' ||
    (source === 'audit' && severity !== 'info' && rule !== `audit/${audit.measurement?.failure?.status}`);
  return {
    ...figures,
    issues: issues.map((issue) => ({ ...issue, message: maskSecrets(issue.message) })),
    security_vulnerabilities: issues.filter(isVulnerability).length,
    recommendations: [],
    not_measured: Object.fromEntries(
      Object.entries(reasons).flatMap(([name, reason]) => (reason ? [[name, maskSecrets(reason)]] : [])),
    ),
    checks: outcomes.map(({ name, status, summary, command, seconds }) => ({
      name,
      status,
      summary: maskSecrets(summary),
      command: command && maskSecrets(command),
      seconds,
    })),
  };
}
