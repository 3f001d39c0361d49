export type Severity = 'error' | 'warning' | 'info';

export const CHECK_NAMES = ['audit', 'lint', 'typecheck', 'test', 'bench'] as const;
export type CheckName = (typeof CHECK_NAMES)[number];

export interface Issue {
  severity: Severity;
  /** Relative to the repository. Empty when the issue belongs to no file. */
  file: string;
  /** 0 when the issue belongs to no line. */
  line: number;
  message: string;
  rule: string;
}

export interface Finding extends Issue {
  source: CheckName | 'setup' | 'secrets' | 'tampering' | 'coverage' | 'model';
}

export interface CheckResult {
  name: CheckName | 'setup' | 'secrets';
  /** `crashed` means that the check gave no usable result, which fails the review too. */
  status: 'passed' | 'failed' | 'crashed' | 'not_measured';
  /** One line: what was found, or why nothing was measured. */
  summary: string;
  command: string | null;
  seconds: number;
}

export type Figure = 'security_vulnerabilities' | 'type_errors' | 'test_coverage' | 'performance_score';

export interface Gate {
  name: Figure | 'quality_score';
  requirement: string;
  value: number | null;
  /** Null when the figure was not measured, and so does not gate. */
  passed: boolean | null;
}

export interface ReviewOutput {
  quality_score: number;
  passed: boolean;
  /** What the change brought, worst first. What the base already has is only counted, in `checks`. */
  issues: Finding[];
  /** New secrets and new advisories. */
  security_vulnerabilities: number;
  performance_score: number | null;
  recommendations: string[];
  type_errors: number | null;
  /** The percentage of changed executable lines that the tests ran. */
  test_coverage: number | null;
  /** The reason for each `null`, and for an audit that did not run. */
  not_measured: Partial<Record<Figure | 'audit', string>>;
  gates: Gate[];
  checks: CheckResult[];
}
