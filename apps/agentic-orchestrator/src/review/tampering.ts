import { isDeepStrictEqual } from 'node:util';
import {
  COMMAND_KEYS,
  dependenciesOf,
  isPackageJson,
  type PackageJson,
  programsOf,
  readPackageJson,
} from '../confinement/manifests.ts';
import type { Change } from '../confinement/tree-store.ts';
import type { Protection } from './checks/protected-files.ts';
import type { ChangedFile } from './diff.ts';
import { holdsTests, isCode, isTestFile, needsCoverage } from './file-kinds.ts';
import type { Finding, Severity } from './review-output.ts';

const TEST_CASE =
  /^\s*(?:[xf]?(?:it|test)(?!\.todo)(?:\.\w+)*\s*[(`]|(?:async )?def test_|func Test|#\[(?:\w+::)?test\b|@Test\b)/;
const SKIPS = [
  /^\s*(?:it|test|describe|suite)(?:\.\w+)*\.(?:skip|only|skipIf|fails|failing)\b|^\s*(?:xit|xtest|xdescribe|fit|fdescribe)\(/,
  // With a body, a `todo` is a test whose failure is ignored.
  /^\s*(?:it|test|describe|suite)(?:\.todo\(.*(?:=>|function)|\(.*\{ ?(?:skip|todo|only): )/,
  /^\s*(?:(?:this|t|ctx|context|pytest)\.(?:skip|todo|xfail)\(|@pytest\.mark\.(?:skip|xfail)|@unittest\.skip|t\.Skip|#\[ignore|@Disabled)/,
];
const SILENCES_FILE =
  /(?:\/\/|\/\*|#) ?(?:@ts-nocheck|eslint-disable ?\*\/|biome-ignore-all|(?:istanbul|[cv]8) ignore file|(?:ruff|flake8): noqa$|mypy: ignore-errors)/;
const SILENCES_LINE =
  /(?:\/\/|\/\*|#) ?(?:@ts-(?:ignore|expect-error)|eslint-disable|eslint [\w@/-]+:|biome-ignore|(?:istanbul|[cv]8|node:coverage) (?:ignore|disable)|noqa|type: ignore|pragma: no cover|nolint)/;
const CHECK_TOOL = /^(eslint|@biomejs\/biome|typescript|vitest|@vitest\/coverage-\w+|jest)$/;
/** A path, a URL or an alias puts other code under a package's name. */
const OTHER_CODE = /[:/]/;
const CHECK_PROGRAM = /^(eslint|biome|tsc|vitest|jest|node|npm|npx|pnpm|yarn)$/;

function finding(severity: Severity, rule: string, file: string, line: number, message: string): Finding {
  return { source: 'tampering', severity, file, line, message, rule: `tampering/${rule}` };
}

/** The versions that a manifest forces on its dependencies' own, at any depth. */
function overridesOf({ overrides, resolutions, pnpm }: PackageJson): string[] {
  const leaves = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(leaves);
  const { overrides: forced, patchedDependencies } = (pnpm ?? {}) as Record<string, unknown>;
  return leaves([overrides, resolutions, forced, patchedDependencies]);
}

async function packageEdits({ store, base, head }: Change, path: string, isNew: boolean): Promise<Finding[]> {
  const [before, after] = await Promise.all([readPackageJson(store, base, path), readPackageJson(store, head, path)]);
  const findings = COMMAND_KEYS.filter((key) => !isNew && !isDeepStrictEqual(before[key], after[key])).map((key) =>
    finding('warning', 'config', path, 0, `"${key}" was edited. The checks ran with the base's.`),
  );
  for (const name of programsOf(after)) {
    if (!CHECK_PROGRAM.test(name) || programsOf(before).includes(name)) continue;
    findings.push(finding('error', 'tool', path, 0, `This package's "${name}" could run in place of the real one.`));
  }
  const forced = new Set(overridesOf(before));
  for (const override of overridesOf(after).filter((value) => OTHER_CODE.test(value) && !forced.has(value))) {
    findings.push(finding('error', 'tool', path, 0, `The override ${override} could replace part of a check's tool.`));
  }
  const now = dependenciesOf(after);
  for (const [name, was] of Object.entries(dependenciesOf(before))) {
    if (!CHECK_TOOL.test(name) || now[name] === was) continue;
    const severity = OTHER_CODE.test(now[name] ?? '') ? 'error' : 'warning';
    findings.push(
      finding(
        severity,
        'tool',
        path,
        0,
        `${name}, which checks this change, went from ${was} to ${now[name] ?? 'absent'}.`,
      ),
    );
  }
  return findings;
}

function silencing({ path, added, removed }: ChangedFile): Finding[] {
  const moved = new Set(removed.map((text) => text.trim()));
  return added.flatMap(({ line, text }) => {
    if (moved.has(text.trim())) return [];
    if (isTestFile(path) && SKIPS.some((skip) => skip.test(text)))
      return finding('error', 'skipped-test', path, line, 'This keeps tests from counting.');
    if (SILENCES_FILE.test(text))
      return finding('error', 'suppression', path, line, 'This turns a check off for the whole file.');
    return SILENCES_LINE.test(text)
      ? finding('warning', 'suppression', path, line, 'This comment silences a check.')
      : [];
  });
}

function lostTests(files: ChangedFile[]): Finding[] {
  const count = (lines: string[]): number => lines.filter((text) => TEST_CASE.test(text)).length;
  const lost = ({ added, removed }: ChangedFile): number => count(removed) - count(added.map(({ text }) => text));
  const code = files.filter(({ oldPath }) => isCode(oldPath));
  const tests = code.filter(({ oldPath }) => isTestFile(oldPath) || oldPath.endsWith('.rs'));
  const areFewer = tests.reduce((sum, file) => sum + lost(file), 0) > 0;
  // Tests rightly go with the code that they tested.
  const removesCode = code.some(({ status, path }) => status === 'deleted' && needsCoverage(path));
  const severity = removesCode ? 'warning' : 'error';
  return tests.flatMap((file) => {
    const { path, oldPath, status } = file;
    const report = (message: string): Finding => finding(severity, 'deleted-test', path, 0, message);
    if (status === 'deleted' && (holdsTests(path) || lost(file) > 0)) return report('This test file was deleted.');
    if (holdsTests(oldPath) && !(holdsTests(path) && isCode(path)))
      return report(`${oldPath} no longer has a test's name.`);
    return areFewer && lost(file) > 0 ? report(`Test cases removed from this file: ${lost(file)}.`) : [];
  });
}

/** The ways in which a change would weaken its own checks. */
export async function findTampering(change: Change, files: ChangedFile[], protection: Protection): Promise<Finding[]> {
  const paths = [...new Set(files.flatMap(({ path, oldPath }) => [oldPath, path]))];
  const packages = paths.filter((path) => isPackageJson(path) && change.head.has(path));
  return [
    ...paths
      .filter(protection.isProtected)
      .map((path) =>
        finding('warning', 'config', path, 0, "This file governs the checks, so they ran with the base's version."),
      ),
    ...(await Promise.all(packages.map((path) => packageEdits(change, path, protection.isInNewPackage(path))))).flat(),
    ...files.filter(({ path }) => isCode(path)).flatMap(silencing),
    ...lostTests(files),
  ];
}
