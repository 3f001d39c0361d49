import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot } from '../folders.ts';

const PACKAGES = ['@biomejs/biome', '@vitest/coverage-v8', 'typescript', 'vitest'];

/** This repository's own installation, from which the project borrows its tools. A sandbox must let it be read. */
export const toolsFolder: string = realpathSync(join(repositoryRoot, 'node_modules'));
export const projectEnv: { AGENTIC_SANDBOX_READ: string } = { AGENTIC_SANDBOX_READ: toolsFolder };

export const SETUP_SCRIPT = 'link-tools.sh';
/** Takes the place of `npm install` in any copy of the project, and needs no network. */
export const SETUP: string = `sh ${SETUP_SCRIPT}`;

const tools = PACKAGES.map((name) => {
  const folder = realpathSync(join(toolsFolder, name));
  const { version, bin = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return { name, folder, version: version as string, programs: Object.entries<string>(bin) };
});

export const toolVersions: Record<string, string> = Object.fromEntries(tools.map((tool) => [tool.name, tool.version]));

const link = (target: string, name: string): string =>
  `ln -sfn '${target.replaceAll("'", "'\\''")}' node_modules/${name}`;

export const setupScript: string = [
  'set -e',
  'mkdir -p node_modules/.bin node_modules/@biomejs node_modules/@vitest',
  ...tools.flatMap(({ name, folder, programs }) => [
    link(folder, name),
    ...programs.map(([program, path]) => link(join(folder, path), `.bin/${program}`)),
  ]),
  '',
].join('\n');
