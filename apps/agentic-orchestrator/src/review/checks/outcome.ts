import { plural } from '@troika-mcp/core/jobs';
import type { Reported } from '../reports/reported.ts';
import type { CheckResult, Finding } from '../review-output.ts';
import type { Measurement } from './run-check.ts';

/** What one check comes to, once the base's own issues are set aside. */
export interface Outcome extends Pick<CheckResult, 'name' | 'status' | 'summary'> {
  findings: Finding[];
  measurement?: Measurement | undefined;
  performanceScore?: number | null | undefined;
}

export function errorOf(source: Finding['source'], rule: string, message: string): Finding {
  return { source, severity: 'error', file: '', line: 0, message, rule: `${source}/${rule}` };
}

/** `fresh` are those of the measurement's issues that are held against the change. */
export function outcomeOf(name: Outcome['name'], measurement: Measurement, fresh: Reported[]): Outcome {
  const { failure, issues, testsPassed } = measurement;
  const findings = fresh.map(({ identity, ...issue }): Finding => ({ ...issue, source: name }));
  if (failure) {
    const { status, summary, output } = failure;
    if (status !== 'not_measured') findings.push(errorOf(name, status, `${summary}\n${output}`.trim()));
    return { name, status, summary, findings, measurement };
  }
  if (name === 'test' && testsPassed === 0 && findings.length === 0) {
    const summary = 'no test ran and passed';
    return {
      name,
      status: 'failed',
      summary,
      findings: [errorOf(name, 'none', `Nothing passes without tests: ${summary}.`)],
      measurement,
    };
  }
  const old = issues.length - fresh.length;
  const summary = [
    ...(testsPassed === undefined ? [] : [`${plural(testsPassed, 'test')} passed`]),
    plural(fresh.length, name === 'test' ? 'new failure' : 'new finding'),
    ...(old > 0 ? [`${old} not from this change`] : []),
  ].join(', ');
  return {
    name,
    status: findings.some(({ severity }) => severity === 'error') ? 'failed' : 'passed',
    summary,
    findings,
    measurement,
  };
}

export function notMeasured(name: Outcome['name'], reason: string): Outcome {
  return { name, status: 'not_measured', summary: reason, findings: [] };
}
