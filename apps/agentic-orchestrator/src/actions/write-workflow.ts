import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { copyFile, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { InitStep } from '@troika-mcp/core/clients';
import { privateFolder } from '@troika-mcp/core/process';
import { errnoOf, messageOf, requireWorkspace, TroikaError } from '@troika-mcp/core/validation';
import { runGit } from '../git/run-git.ts';
import { CONFIG_PATH, type Config, parseConfig } from '../settings/config.ts';
import { APP, variable } from '../settings/environment.ts';
import { bullets } from '../text/inert-text.ts';
import { FIRST_LINE, workflowText } from './workflow-text.ts';

const WORKFLOW_PATH = '.github/workflows/agentic.yml';
/** No agent may change what is in `.agentic/`. */
const PROGRAM_PATH = `.agentic/${APP}.tgz`;

function readIfThere(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch((error: unknown) => (errnoOf(error) === 'ENOENT' ? undefined : Promise.reject(error)));
}

async function defaultBranchOf(root: string): Promise<string> {
  const read = (ref: string): Promise<string> => runGit(root, ['symbolic-ref', ref], { userConfig: true });
  const ref = await read('refs/remotes/origin/HEAD').catch(() => read('HEAD').catch(() => 'main'));
  return ref.replace(/^refs\/(?:heads|remotes\/origin)\//, '');
}

/** The very program that is running, so that the workflow depends on no registry having it. */
async function packProgram(destination: string): Promise<void> {
  const ownFolder = dirname(dirname(realpathSync(process.argv[1] ?? '')));
  const args = ['pack', '--ignore-scripts', '--offline', '--silent', ownFolder];
  const cwd = privateFolder();
  const { stdout } = await promisify(execFile)('npm', args, { cwd }).catch((error: unknown) => {
    throw new TroikaError('PACK_FAILED', `npm could not pack ${ownFolder}: ${messageOf(error)}`, {
      next: 'Install npm, or name a package in actions.package.',
    });
  });
  await mkdir(dirname(destination), { recursive: true });
  await copyFile(join(cwd, stdout.trim().split('\n').at(-1) ?? ''), destination);
}

function nextSteps({ environments }: Config, branch: string, written: readonly string[]): string {
  const ofEnvironments = Object.entries(environments).flatMap(([name, settings]) =>
    settings?.secrets.length ? `Add ${settings.secrets.join(', ')} to the secrets of the environment ${name}.` : [],
  );
  return bullets([
    // The usual .gitignore of a Node project lists *.tgz.
    `Run "git add --force ${written.join(' ')}".`,
    `Commit that, and any ${CONFIG_PATH}, to ${branch}, which is taken to be the default branch.`,
    'Add the repository secret ANTHROPIC_API_KEY.',
    'In Settings > Actions > General, allow GitHub Actions to create pull requests.',
    ...ofEnvironments,
  ]);
}

export const writeWorkflow: InitStep['run'] = async ({ workspace, print, remove }) => {
  const folder = requireWorkspace(variable('GITHUB_REPOSITORY_PATH') ?? workspace);
  const root = await runGit(folder, ['rev-parse', '--show-toplevel'], { userConfig: true }).catch(() => {
    throw new TroikaError('NO_REPOSITORY', `${folder} is not in a git repository.`);
  });
  const [path, programPath] = [join(root, WORKFLOW_PATH), join(root, PROGRAM_PATH)];
  const existing = (await readIfThere(path))?.toString();
  if (!print && existing !== undefined && !existing.includes(FIRST_LINE)) {
    throw new TroikaError('FILE_EXISTS', `${WORKFLOW_PATH} is there, and is your own.`, {
      next: 'Move it away, or compare it with "init --github --print".',
    });
  }
  if (remove) {
    const present = [WORKFLOW_PATH, PROGRAM_PATH].filter((name) => existsSync(join(root, name)));
    if (present.length === 0) return 'There is no workflow to remove.';
    if (!print) await Promise.all(present.map((name) => rm(join(root, name))));
    return `${print ? 'Would remove' : 'Removed'} ${present.join(' and ')}.`;
  }

  const config = parseConfig(await readIfThere(join(root, CONFIG_PATH)), 'this checkout');
  const defaultBranch = await defaultBranchOf(root);
  const spec = config.actions.package;
  const text = workflowText({ config, defaultBranch, program: spec ? { spec } : { file: PROGRAM_PATH } });
  if (print) return text.trimEnd();
  if (!spec) await packProgram(programPath);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
  const written = spec ? [WORKFLOW_PATH] : [WORKFLOW_PATH, PROGRAM_PATH];
  return `Wrote ${written.join(' and ')}.\n${nextSteps(config, defaultBranch, written)}`;
};
