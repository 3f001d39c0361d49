import { isManifest, isPackageJson } from '../../confinement/manifests.ts';
import { isInstallFailure } from '../../confinement/run-install.ts';
import type { Tree } from '../../confinement/tree.ts';
import type { ChangedFile } from '../diff.ts';
import { newIssues } from '../new-issues.ts';
import type { Reported } from '../reports/reported.ts';
import type { CheckName, CheckResult } from '../review-output.ts';
import { PERFORMANCE_GATE } from '../verdict.ts';
import { compareSpeed } from './benchmark.ts';
import { type Check, commandOf } from './detect.ts';
import { errorOf, notMeasured, type Outcome, outcomeOf } from './outcome.ts';
import { replacedPrograms } from './replaced-programs.ts';
import { type Measurement, runCheck, type Site } from './run-check.ts';
import type { OpenSite, Sites } from './sites.ts';

export type TimedOutcome = Outcome & CheckResult;

export interface CheckRun {
  checks: Check[];
  sites: Sites;
  tree: Tree;
  files: ChangedFile[];
  /** Whether lint findings in this file are wanted. */
  isTarget(path: string): boolean;
  onProgress?: ((text: string) => void) | undefined;
}

/** A benchmark needs quiet. */
const LATER_STAGES: CheckName[][] = [['lint', 'typecheck'], ['test'], ['bench']];

const SYNTAX_ERROR = /^TS1(00[2359]|010|109|110|12[678]|13[1-9]|160|161|434)$/;

const isNodeAudit = ({ steps }: Check): boolean => steps.every(({ tool }) => tool === 'node-audit');

export async function timed(command: string | null, work: () => Promise<Outcome>): Promise<TimedOutcome> {
  const started = performance.now();
  const outcome = await work();
  return { ...outcome, command, seconds: Math.round(performance.now() - started) / 1000 };
}

async function benchmark(command: string, site: Site, sites: Sites): Promise<Outcome> {
  try {
    const { score, summary, failure } = await compareSpeed(command, site, await sites.base());
    if (failure) return outcomeOf('bench', { issues: [], failure }, []);
    return {
      name: 'bench',
      status: (score ?? 0) < PERFORMANCE_GATE ? 'failed' : 'passed',
      summary,
      findings: [],
      performanceScore: score,
    };
  } catch (error) {
    if (isInstallFailure(error)) return notMeasured('bench', "the base's dependencies could not be installed");
    throw error;
  }
}

/** After a syntax error anywhere, tsc checks no types: excusing it would pass a change that was never looked at. */
function haltedBy(old: Reported[], issues: Reported[]): Measurement['failure'] {
  const broken = new Set(old.filter(({ rule }) => SYNTAX_ERROR.test(rule)).map(({ file }) => file));
  const error = issues.find(({ rule, file }) => SYNTAX_ERROR.test(rule) && broken.has(file));
  if (!error) return undefined;
  const summary = `tsc checked no types, since it cannot parse ${error.file}, in the base either`;
  return { status: 'crashed', summary, output: `Line ${error.line}: ${error.message}` };
}

async function conclude(check: Check, site: Site, { sites, files, isTarget, onProgress }: CheckRun): Promise<Outcome> {
  const { name, reason = '' } = check;
  const command = commandOf(check);
  if (command === null) {
    const findings = name === 'test' ? [errorOf(name, 'none', `Nothing passes without tests: ${reason}.`)] : [];
    return { ...notMeasured(name, reason), findings };
  }
  onProgress?.(`Running ${name}: ${command}`);
  if (name === 'bench') return benchmark(command, site, sites);
  const measurement = await runCheck(check, site);
  const issues = measurement.issues.filter(({ file }) => name !== 'lint' || file === '' || isTarget(file));
  const hasSameDependencies = isNodeAudit(check) && !files.some(({ path }) => isManifest(path));
  if (issues.length === 0 || hasSameDependencies) return outcomeOf(name, measurement, []);
  onProgress?.(`Comparing ${name} with the base`);
  const old = await sites.baseIssues(check);
  const failure = measurement.failure ?? haltedBy(old, issues);
  return outcomeOf(name, { ...measurement, failure }, newIssues(issues, old, files));
}

/** The audit has the network, so it is shown the base's code with the change's lists of dependencies. */
function audit(check: Check, site: OpenSite, run: CheckRun): Promise<Outcome> {
  if (check.steps.length === 0) return conclude(check, site, run);
  return site.withoutCode(async (shown) => {
    const manifests = run.files.map(({ path }) => path).filter(isManifest);
    const isWithheld = (path: string): boolean => !isPackageJson(path) && shown.get(path) !== run.tree.get(path);
    const isBlind = manifests.length > 0 && manifests.every(isWithheld) && !isNodeAudit(check);
    return isBlind
      ? notMeasured('audit', `it has the network, so it is not shown ${manifests[0]}, which can run code`)
      : conclude(check, site, run);
  });
}

function describeDependencies({ installedWith, borrowsModules }: OpenSite): string {
  if (borrowsModules) return "the checkout's node_modules is used as it stands";
  return installedWith ? 'installed' : 'nothing to install';
}

function failedSetup(error: unknown, summary: string): Outcome {
  if (!isInstallFailure(error)) throw error;
  const output = [error.message, error.next].filter(Boolean).join('\n');
  return outcomeOf('setup', { issues: [], failure: { status: 'crashed', summary, output } }, []);
}

/** Installs, then runs each check on the change. The base is checked only when there is something to compare. */
export async function runChecks(run: CheckRun): Promise<TimedOutcome[]> {
  const { checks, sites } = run;
  let site = undefined as OpenSite | undefined;
  run.onProgress?.('Preparing a copy of the change');
  let setup = await timed(null, async () => {
    try {
      site = await sites.open(run.tree);
      const hasOwnDependencies = site.installedWith && run.files.some(({ path }) => isManifest(path));
      const findings = hasOwnDependencies ? await replacedPrograms(site, sites) : [];
      if (findings.length > 0) return { name: 'setup', status: 'failed', summary: 'a program was replaced', findings };
      return {
        name: 'setup',
        status: 'passed',
        summary: describeDependencies(site),
        findings,
      };
    } catch (error) {
      return failedSetup(error, 'the dependencies could not be installed');
    }
  });
  const stage = async (names: CheckName[], open: OpenSite | undefined): Promise<TimedOutcome[]> => {
    const running = checks
      .filter(({ name }) => names.includes(name))
      .map((check) =>
        timed(commandOf(check), async () => {
          if (!open) return notMeasured(check.name, setup.summary);
          return (check.name === 'audit' ? audit : conclude)(check, open, run);
        }),
      );
    // Nothing may still be running when a failure has the copies removed.
    await Promise.allSettled(running);
    return Promise.all(running);
  };
  const command = site?.installedWith ?? null;
  // Before any of the change's code has run, and never with a program that it has replaced.
  const outcomes = await stage(['audit'], setup.status === 'passed' ? site : undefined);
  const built = await timed(command, async () => {
    try {
      await site?.build();
      return setup;
    } catch (error) {
      site = undefined;
      const failed = failedSetup(error, 'the change could not be built');
      return { ...failed, findings: [...setup.findings, ...failed.findings] };
    }
  });
  setup = { ...built, seconds: Math.round((setup.seconds + built.seconds) * 1000) / 1000 };
  for (const names of LATER_STAGES) outcomes.push(...(await stage(names, site)));
  return [setup, ...outcomes];
}
