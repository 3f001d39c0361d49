import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { writeFiles } from '../../packages/testkit/src/index.ts';

const VERSIONS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@google/gemini-cli': '0.72.0',
  '@modelcontextprotocol/inspector': '2.19.0',
  '@openai/codex': '0.177.4',
};

const FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'troika/check-clients');
const OWN_NODE = join(FOLDER, 'node24/bin');

/** Where the outside programs are found, with the Node that they need. */
export const PROGRAM_PATH: string = [join(FOLDER, 'node_modules/.bin'), OWN_NODE, process.env.PATH].join(':');

/** Installs them outside the repository. This is the only step that uses the network. */
export function installPrograms(): void {
  const options = { cwd: FOLDER, stdio: 'inherit', env: { ...process.env, PATH: PROGRAM_PATH } } as const;
  writeFiles(FOLDER, { 'package.json': { private: true, dependencies: VERSIONS } });
  if (Number.parseInt(process.versions.node, 10) < 24 && !existsSync(OWN_NODE)) {
    execFileSync(
      'micromamba',
      ['create', '-qy', '-p', join(OWN_NODE, '..'), '-c', 'conda-forge', 'nodejs=24'],
      options,
    );
  }
  execFileSync('npm', ['install', '--loglevel=error', '--no-audit', '--no-fund', '--prefer-offline'], options);
}
