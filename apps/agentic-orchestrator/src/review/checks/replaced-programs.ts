import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '@troika-mcp/core/process';
import { parse } from 'jsonc-parser';
import { isInstalled, isPackageJson, programsOf } from '../../confinement/manifests.ts';
import { isInstallFailure } from '../../confinement/run-install.ts';
import type { Finding } from '../review-output.ts';
import type { CheckPlan } from './detect.ts';
import type { Site } from './run-check.ts';
import type { Sites } from './sites.ts';

/** What the tools themselves start by name. */
const LAUNCHERS = ['node', 'npm', 'npx', 'pnpm', 'yarn', 'sh', 'bash'];

type Offer = [program: string, origin: string];

function packagesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder).flatMap((name) =>
    name.startsWith('@') ? packagesIn(join(folder, name)) : join(folder, name),
  );
}

/** Each program that an installed package offers, with that package's own name, whatever it was installed as. */
function offersIn({ confinement, tree }: Site): Offer[] {
  const folders = [...tree.keys()].filter(isPackageJson).map((path) => join(confinement.folder, dirname(path)));
  return folders
    .flatMap((folder) => packagesIn(join(folder, 'node_modules')))
    .map((folder) => join(folder, 'package.json'))
    .filter((path) => existsSync(path) && statSync(path).isFile())
    .flatMap((path) => {
      const manifest = parse(readFileSync(path, 'utf8')) ?? {};
      const origin = `${isInstalled(realpathSync(path)) ? 'the package' : 'the local package'} ${manifest.name}`;
      return programsOf(manifest).map((program): Offer => [program, origin]);
    });
}

function wordsOf({ checks, scripts }: CheckPlan): Set<string> {
  const lines = [...checks.flatMap(({ steps }) => steps.map(({ command }) => command)), ...Object.values(scripts)];
  return new Set([...LAUNCHERS, ...(lines.join(' ').match(/[\w.-]+/g) ?? [])]);
}

/** The programs of the checks that come from another package than in the base, by whatever manifest or lockfile. */
export async function replacedPrograms(head: Site, sites: Sites): Promise<Finding[]> {
  const used = wordsOf(head.plan);
  const now = offersIn(head).filter(([program]) => used.has(program));
  if (now.length === 0) return [];
  const before = await sites.base().then(offersIn, (error: unknown) => {
    // A change may be what mends the install. Then there is nothing to compare with.
    if (isInstallFailure(error)) return now;
    throw error;
  });
  const replacements = now.filter(([program, origin]) => {
    const origins = before.filter(([known]) => known === program).map(([, old]) => old);
    return origins.length > 0 ? !origins.includes(origin) : findProgram(program, '/') !== undefined;
  });
  const messages = replacements.map(
    ([program, origin]) => `"${program}" could now run from ${origin}, in place of the base's.`,
  );
  return [...new Set(messages)].map((message) => ({
    source: 'tampering',
    severity: 'error',
    file: 'package.json',
    line: 0,
    message,
    rule: 'tampering/tool',
  }));
}
