import { join } from 'node:path';
import { commandLine } from '@troika-mcp/core/process';
import { parseAudit } from '../reports/audit.ts';
import { parseEslint } from '../reports/eslint.ts';
import { NODE_TEST_REPORTER } from '../reports/node-test-reporter.ts';
import type { Reported } from '../reports/reported.ts';
import { parseSarif } from '../reports/sarif.ts';
import { parseTestResults } from '../reports/test-results.ts';
import type { CheckPlan } from './detect.ts';
import type { Step, Tool } from './steps.ts';

/** A step made ready to run, and where its results will be. Without a `report`, its output is read. */
export interface Invocation {
  line: string;
  report?:
    | { path: string; parse(text: string, output: string): { issues: Reported[]; testsPassed?: number } }
    | undefined;
  /** `isComplete` says that a file which the report leaves out has nothing to cover. */
  lcov?: { path: string; isComplete: boolean } | undefined;
  whyNoCoverage?: string;
}

export interface Situation {
  plan: CheckPlan;
  /** A folder for reports that is this step's alone. */
  reports: string;
  /** The changed files whose coverage is wanted. */
  covered: readonly string[];
}

export const NOTHING_TO_COVER = 'the change adds no executable line';

/** More would not fit on a command line. */
const MOST_NAMED_FILES = 400;

/** Flags that would rewrite the code, wait for ever, stop at a failure that the base has too, or clash with ours. */
const UNWANTED = {
  eslint: /\s(--fix|--cache|(-f|--format|-o|--output-file)[= ]\S+)(?=\s|$)/g,
  biome: /\s(--write|--fix|--unsafe|--apply(-unsafe)?|--(reporter|max-diagnostics)[= ]\S+)(?=\s|$)/g,
  tsc: /\s(-w|--watch|--pretty( true| false)?)(?=\s|$)/g,
  vitest:
    /\s(-w|-u|--(watch|ui|update|run)|--(no-)?coverage(\.enabled)?(=\w+)?|--(bail|reporter|outputFile\S*?)[= ]\S+)(?=\s|$)/g,
  jest: /\s(-u|(-b|--bail)([= ]\d+)?|--(watch|watchAll|updateSnapshot|json|ci)|--(no-)?coverage(=\w+)?|--(outputFile|coverageDirectory)[= ]\S+)(?=\s|$)/g,
};

const issuesBy =
  (parse: (text: string) => Reported[]) =>
  (text: string): { issues: Reported[] } => ({ issues: parse(text) });

const withFlags = ({ command }: Step, tool: keyof typeof UNWANTED, flags: string[]): string =>
  `${command.replace(UNWANTED[tool], '')} ${commandLine(flags)}`;

/** For a program whose own flags end at its first operand. */
const withFlagsAfter = (program: string, command: string, flags: string[]): string =>
  command.replace(new RegExp(`(?<=^| )(?:${program})(?= )`), (name) => `${name} ${commandLine(flags)}`);

/** Test runners report only on files that a test loads, unless they are told which files matter. */
function coverageScope({ plan, reports, covered }: Situation): { globs: string[]; lcov: Invocation['lcov'] } {
  const canName = !plan.scopesCoverage && covered.length <= MOST_NAMED_FILES;
  const globs = canName ? covered.map((path) => path.replace(/[()[\]{}*?!+@]/g, '\\$&')) : [];
  return { globs, lcov: { path: join(reports, 'coverage/lcov.info'), isComplete: canName || plan.scopesCoverage } };
}

const TOOLS: Record<Tool, (step: Step, situation: Situation, path: string) => Invocation> = {
  plain: ({ command, sarif, lcov }) => ({
    line: command,
    report: sarif === undefined ? undefined : { path: sarif, parse: issuesBy(parseSarif) },
    lcov: lcov === undefined ? undefined : { path: lcov, isComplete: false },
  }),

  eslint: (step, _, path) => ({
    line: withFlags(step, 'eslint', ['--format=json', `--output-file=${path}`]),
    report: { path, parse: issuesBy(parseEslint) },
  }),

  biome: (step) => ({ line: withFlags(step, 'biome', ['--reporter=github', '--max-diagnostics=none']) }),

  tsc: (step) => ({ line: withFlags(step, 'tsc', ['--pretty', 'false']) }),

  vitest(step, situation, path) {
    const report = { path, parse: parseTestResults };
    // The dots are for errors outside any test, which the JSON leaves out.
    const flags = ['--run', '--bail=0', '--reporter=dot', '--reporter=json', `--outputFile.json=${path}`];
    const provider = ['v8', 'istanbul'].find((name) =>
      situation.plan.dependencies.includes(`@vitest/coverage-${name}`),
    );
    if (!provider || situation.covered.length === 0) {
      const whyNoCoverage = provider
        ? NOTHING_TO_COVER
        : 'the base does not depend on @vitest/coverage-v8 or @vitest/coverage-istanbul';
      return { line: withFlags(step, 'vitest', [...flags, '--coverage.enabled=false']), report, whyNoCoverage };
    }
    const { globs, lcov } = coverageScope(situation);
    const coverage = [
      ...['enabled', 'reportOnFailure', 'reporter=lcovonly', `reportsDirectory=${situation.reports}/coverage`],
      ...(step.command.includes('--coverage.provider') ? [] : [`provider=${provider}`]),
      // The repository's thresholds are for all of its files, and this run measures only some.
      ...['lines', 'functions', 'branches', 'statements'].map((kind) => `thresholds.${kind}=0`),
      ...globs.map((glob) => `include=${glob}`),
    ];
    return {
      line: withFlags(step, 'vitest', [...flags, ...coverage.map((flag) => `--coverage.${flag}`)]),
      report,
      lcov,
    };
  },

  jest(step, situation, path) {
    const report = { path, parse: parseTestResults };
    const flags = ['--ci', '--bail=0', '--json', `--outputFile=${path}`];
    if (situation.covered.length === 0) {
      return { line: withFlags(step, 'jest', [...flags, '--coverage=false']), report, whyNoCoverage: NOTHING_TO_COVER };
    }
    const { globs, lcov } = coverageScope(situation);
    const coverage = [
      ...['--coverage', '--coverageReporters=lcovonly'],
      ...[`--coverageDirectory=${situation.reports}/coverage`, '--coverageThreshold={}'],
      ...globs.map((glob) => `--collectCoverageFrom=${glob}`),
    ];
    return { line: withFlags(step, 'jest', [...flags, ...coverage]), report, lcov };
  },

  'node-test'({ command }, { reports }, path) {
    const lcov = { path: join(reports, 'lcov.info'), isComplete: false };
    const reporter = (name: string, to: string): string[] => [
      `--test-reporter=${name}`,
      `--test-reporter-destination=${to}`,
    ];
    const flags = [
      '--experimental-test-coverage',
      ...reporter(NODE_TEST_REPORTER, path),
      ...reporter('lcov', lcov.path),
    ];
    return { line: withFlagsAfter('node', command, flags), report: { path, parse: parseTestResults }, lcov };
  },

  c8({ command }, { reports }) {
    // A later `c8 report` looks for the raw data in its usual place.
    const rawData = command.includes('c8 ') ? ['--temp-directory=coverage/tmp'] : [];
    const flags = ['--reporter=lcovonly', `--report-dir=${reports}`, ...rawData];
    const lcov = { path: join(reports, 'lcov.info'), isComplete: false };
    return { line: withFlagsAfter('c8|nyc', command, flags), lcov };
  },

  'node-audit': ({ command }, _, path) => ({
    line: `${command.replace(/\s--json\b/, '')} --json >${commandLine([path])}`,
    report: { path, parse: issuesBy(parseAudit) },
  }),
};

export function invocationOf(step: Step, situation: Situation): Invocation {
  return TOOLS[step.tool](step, situation, join(situation.reports, 'report'));
}
