import { mkdtemp, rm } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { clip } from '@troika-mcp/core/validation';
import { type Confinement, describeEnd, type Ran } from '../../confinement/index.ts';
import type { Tree } from '../../confinement/tree.ts';
import { isOfBuiltFiles, OF_BUILT_FILES } from '../coverage.ts';
import { isOutOfReach } from '../reports/audit.ts';
import { parseDiagnostics } from '../reports/diagnostics.ts';
import { type LineHits, mergeHits, parseLcov } from '../reports/lcov.ts';
import { readReport, reportPath, whyUnreadable } from '../reports/report-file.ts';
import type { Reported } from '../reports/reported.ts';
import { countPassedTests } from '../reports/test-results.ts';
import type { CheckName } from '../review-output.ts';
import { inMegabytes, OUTPUT_BYTES } from '../size-limits.ts';
import type { Check, CheckPlan } from './detect.ts';
import type { Step } from './steps.ts';
import { invocationOf } from './tools.ts';

/** A private copy of one version of the code, with its dependencies. */
export interface Site {
  confinement: Confinement;
  tree: Tree;
  plan: CheckPlan;
  covered: readonly string[];
  signal: AbortSignal | undefined;
  timeoutMs: number | undefined;
}

export interface Measurement {
  issues: Reported[];
  /** A failure that names no issue, so that nothing shows the base to have it too. */
  failure?: { status: 'failed' | 'crashed' | 'not_measured'; summary: string; output: string } | undefined;
  testsPassed?: number | undefined;
  coverage?: { hits: LineHits; isComplete: boolean } | undefined;
  whyNoCoverage?: string | undefined;
}

const COMPLAINT_LIMIT = 1000;
const AUDIT_TIMEOUT_MS = 60_000;
const NO_RETRIES = { npm_config_fetch_retries: '0', pnpm_config_fetch_retries: '0' };
/** From here up, the shell is saying that the program did not start or was killed. */
const FIRST_SHELL_CODE = 126;

/** A dependency is named from its `node_modules`, which lies elsewhere for the base than for the change. */
const locator =
  ({ folder }: Confinement) =>
  (path: string): string =>
    path && relative(folder, resolve(folder, path)).replace(/^\.\.\/.*?(?=node_modules\/)/, '');

/** What a step without a report file says in its output. */
function readOutput(name: CheckName, step: Step, ran: Ran, output: string, site: Site): Measurement {
  if (name === 'test' && (step.tool === 'plain' || step.tool === 'c8')) {
    return { issues: [], testsPassed: countPassedTests(output) };
  }
  if (step.tool === 'plain' && ran.code === 0) return { issues: [] };
  const issues = parseDiagnostics(output, name);
  // With a fault in its configuration, a tool stops before it has looked at the code.
  const isFatal = ({ file, rule }: Reported): boolean =>
    rule.startsWith('TS') && (file === '' || /tsconfig[^/]*\.json$/.test(file));
  if (issues.some(isFatal)) return { issues: [] };
  return {
    issues:
      step.tool === 'plain' ? issues.filter(({ file }) => site.tree.has(locator(site.confinement)(file))) : issues,
  };
}

async function runStep(name: CheckName, step: Step, site: Site): Promise<Measurement> {
  const { confinement, signal } = site;
  const reports = await mkdtemp(join(confinement.scratch, 'reports-'));
  const { line, report, lcov, whyNoCoverage } = invocationOf(step, { ...site, reports });
  const locate = locator(confinement);
  // The copy's own path means nothing to a reader, and differs between the base and the change.
  const shorten = (text: string): string =>
    text.replaceAll(`file://${confinement.folder}/`, '').replaceAll(`${confinement.folder}/`, '');
  // A report that came with the change proves nothing.
  for (const path of [step.sarif, step.lcov]) if (path) await rm(reportPath(confinement, path), { force: true });
  let output = '';
  const onText = (text: string): void => {
    output += text;
  };
  const limits =
    name === 'audit' ? { network: true, env: NO_RETRIES, timeoutMs: site.timeoutMs ?? AUDIT_TIMEOUT_MS } : {};
  const ran = await confinement.run(line, {
    signal,
    timeoutMs: site.timeoutMs,
    outputLimit: OUTPUT_BYTES,
    onText,
    ...limits,
  });
  const fail = (status: 'failed' | 'crashed', detail = '', complaint = ''): Measurement => {
    const ending = `\`${clip(step.command, 200)}\` ${describeEnd(ran)}`;
    const isUnreachable = name === 'audit' && (ran.timedOut || isOutOfReach(output + complaint));
    if (!isUnreachable)
      return {
        issues: [],
        failure: { status, summary: ending + detail, output: shorten(`${ran.output}\n${complaint}`) },
      };
    return {
      issues: [],
      failure: { status: 'not_measured', summary: `the audit service is out of reach: ${ending}`, output: '' },
    };
  };
  if (ran.wroteTooMuch) return fail('crashed', ` for printing more than ${inMegabytes(OUTPUT_BYTES)}`);
  if (ran.code === null || ran.code >= FIRST_SHELL_CODE) return fail('crashed');

  let measured: Measurement;
  try {
    measured = report
      ? report.parse(await readReport(confinement, report.path), output)
      : readOutput(name, step, ran, output, site);
    if (lcov && (ran.code === 0 || measured.issues.length > 0)) {
      measured.coverage = {
        hits: parseLcov(await readReport(confinement, lcov.path), locate),
        isComplete: lcov.isComplete,
      };
    }
  } catch (error) {
    // In place of its report, a tool may have written why it has none.
    const complaint = report ? await readReport(confinement, report.path).catch(() => '') : '';
    return fail('crashed', ` and ${whyUnreadable(error)}`, clip(complaint, COMPLAINT_LIMIT));
  }
  const issues = measured.issues.map((issue) => ({
    ...issue,
    file: locate(issue.file),
    message: shorten(issue.message),
  }));
  if (ran.code !== 0 && !issues.some(({ severity }) => severity === 'error')) {
    const warnings = issues.filter(({ severity }) => severity === 'warning');
    if (warnings.length === 0) return fail(step.tool === 'plain' || name === 'test' ? 'failed' : 'crashed');
    // The repository does not tolerate these warnings, as with `--max-warnings 0`.
    for (const warning of warnings) warning.severity = 'error';
  }
  if (measured.coverage && isOfBuiltFiles(measured.coverage.hits, site.tree)) {
    return { ...measured, issues, coverage: undefined, whyNoCoverage: OF_BUILT_FILES };
  }
  return { ...measured, issues, whyNoCoverage };
}

/** Runs every step, even after one has failed: the base may have that failure too. */
export async function runCheck({ name, steps }: Check, site: Site): Promise<Measurement> {
  const total: Measurement = { issues: [] };
  for (const step of steps) {
    const { issues, failure, testsPassed, coverage, whyNoCoverage } = await runStep(name, step, site);
    total.issues = total.issues.concat(issues);
    total.failure ??= failure;
    if (coverage) total.coverage = { ...coverage, hits: mergeHits(coverage.hits, total.coverage?.hits) };
    total.whyNoCoverage ??= whyNoCoverage;
    if (testsPassed !== undefined) total.testsPassed = (total.testsPassed ?? 0) + testsPassed;
  }
  return total;
}
