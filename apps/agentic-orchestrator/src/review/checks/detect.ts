import { dependenciesOf, readPackageJson } from '../../confinement/manifests.ts';
import { packageManagerOf } from '../../confinement/package-managers.ts';
import { listTree, readFromTree, type Tree } from '../../confinement/tree.ts';
import type { Repository } from '../../git/run-git.ts';
import type { ChecksConfig } from '../checks-config.ts';
import { CHECK_NAMES, type CheckName } from '../review-output.ts';
import { type Scripts, type Step, scriptSteps, stepsOf } from './steps.ts';

export interface Check {
  name: CheckName;
  steps: Step[];
  /** Why there are no steps. */
  reason?: string;
}

export interface CheckPlan {
  checks: Check[];
  scripts: Scripts;
  dependencies: string[];
  /** Whether the test configuration says which files coverage is about. */
  scopesCoverage: boolean;
}

const SCRIPT_NAMES: Partial<Record<CheckName, string[]>> = {
  lint: ['lint', 'lint:check', 'check:lint', 'test:lint'],
  typecheck: ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'lint:types', 'tsc'],
  test: ['test', 'test:unit'],
};

const LACKING: Record<CheckName, string> = {
  lint: 'the base has no lint script, ESLint or Biome',
  typecheck: 'the base has no typecheck script, or tsconfig.json with TypeScript',
  test: 'the base has no test script, Vitest or Jest',
  audit: 'the base has no lockfile of npm, pnpm or Yarn 1',
  bench: 'no benchmark is configured',
};

/** What `npm init` and its like leave in place of a script. */
const PLACEHOLDER = /^(echo\b|exit\b|true$|:$)/;
const LINTER = /lint|prettier|biome|standard|\bxo\b/;
const SCOPES_COVERAGE = /coverage\s*:\s*\{[^{}]*\binclude\b|collectCoverageFrom/;

export const commandOf = ({ steps }: Check): string | null => steps.map((step) => step.command).join(' && ') || null;

/** The checks that `base` defines. Nothing of the change is consulted. */
export async function planChecks(repository: Repository, base: Tree, config: ChecksConfig = {}): Promise<CheckPlan> {
  const manifest = await readPackageJson(repository, base);
  const scripts = manifest.scripts ?? {};
  const dependencies = Object.keys(dependenciesOf(manifest));
  const rootFiles = [...base.keys()].filter((path) => !path.includes('/'));
  const read = (pattern: RegExp): Promise<unknown[]> =>
    Promise.all(rootFiles.filter((path) => pattern.test(path)).map((path) => readFromTree(repository, base, path)));
  const uses = (dependency: string, file = /./): boolean =>
    dependencies.includes(dependency) && rootFiles.some((path) => file.test(path));
  const [[tsconfig], testConfigs] = await Promise.all([
    read(/^tsconfig\.json$/),
    read(/^(vite|vitest|jest)\.config\./),
  ]);
  const manager = packageManagerOf(base);
  const hasEslint = uses('eslint', manifest.eslintConfig ? /./ : /^(eslint\.config\.|\.eslintrc)/);

  const withoutScript: Record<CheckName, string | false | undefined> = {
    lint: (hasEslint && 'eslint .') || (uses('@biomejs/biome', /^\.?biome\.jsonc?$/) && 'biome lint .'),
    typecheck:
      uses('typescript', /^tsconfig\.json$/) &&
      (/"references"/.test(String(tsconfig)) ? 'tsc --build' : 'tsc --noEmit'),
    test: (uses('vitest') && 'vitest run') || (uses('jest') && 'jest'),
    audit: base.has(manager.lockfile) && manager.audit,
    bench: undefined,
  };

  const plan = (name: CheckName): Check => {
    const setting = config[name];
    if (setting === false) return { name, steps: [], reason: `checks.${name} is false` };
    if (typeof setting === 'string') return { name, steps: stepsOf(setting, scripts) };
    if (setting) return { name, steps: [{ ...setting, tool: 'plain' }] };
    const scripted = (SCRIPT_NAMES[name] ?? []).map((script) => scriptSteps(script, scripts));
    const isReal = ({ command }: Step): boolean => !PLACEHOLDER.test(command) || /[;&|\n]/.test(command);
    const steps = scripted.find((candidate) => candidate.some(isReal)) ?? stepsOf(withoutScript[name] || '', scripts);
    return steps.length > 0 ? { name, steps } : { name, steps, reason: `${LACKING[name]} (set checks.${name})` };
  };

  // Many a test script ends by running the linter, whose failure there could not be compared with the base's.
  const linting = new Set(plan('lint').steps.map(({ command }) => command));
  const withoutLinting = (check: Check): Check => {
    const steps = check.steps.filter(({ command }) => !linting.has(command) || !LINTER.test(command));
    return check.name === 'test' && !config.test && steps.length > 0 ? { ...check, steps } : check;
  };

  const scopesCoverage = SCOPES_COVERAGE.test([...testConfigs, JSON.stringify(manifest.jest)].join('\n'));
  return { checks: CHECK_NAMES.map(plan).map(withoutLinting), scripts, dependencies, scopesCoverage };
}

export interface CheckDescription {
  name: CheckName | 'setup' | 'build';
  command: string | null;
  reason?: string | undefined;
}

/** What a review against `base` would run, or why it would not. */
export async function describeChecks(
  repository: Repository,
  base: string,
  config?: ChecksConfig,
): Promise<CheckDescription[]> {
  const { checks } = await planChecks(repository, await listTree(repository, base), config);
  const preparations = (['setup', 'build'] as const).flatMap((name) => {
    const command = config?.[name];
    return command ? { name, command } : [];
  });
  return [
    ...preparations,
    ...checks.map((check) => ({ name: check.name, command: commandOf(check), reason: check.reason })),
  ];
}
