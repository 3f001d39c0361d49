import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isDefinitionName, readDefinition } from '@troika-mcp/core/mtdf';
import { builtServer, type Files, repositoryRoot, StdioClient, tempFolder, writeFiles } from '@troika-mcp/testkit';
import { expect, onTestFinished } from 'vitest';
import { finish } from '../project.ts';

export const SECRET = 'kept outside the workspace';
export const catalogueFolder = join(repositoryRoot, 'tools');
export const shippedFiles = readdirSync(catalogueFolder)
  .filter(isDefinitionName)
  .map((name) => join(catalogueFolder, name))
  .map((path) => readDefinition(path, readFileSync(path)));
export const shippedLeaves = shippedFiles.flatMap((file) => file.leaves);

const IDENTITY = {
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

export const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', args, { cwd, env: { ...process.env, ...IDENTITY }, encoding: 'utf8', stdio: 'pipe' }).trim();

export function commitAll(folder: string) {
  git(folder, 'init', '--initial-branch=main');
  git(folder, 'add', '.');
  git(folder, 'commit', '--message=First');
}

/** A workspace whose parent holds `secret.txt`, with links to both: `link.txt` and `up`. */
export function nestedWorkspace(files: Files = {}) {
  const parent = tempFolder({ 'secret.txt': `${SECRET}\n` });
  const workspace = join(parent, 'workspace');
  writeFiles(workspace, { 'a.txt': 'one\ntwo\nthree\n', ...files });
  symlinkSync('../secret.txt', join(workspace, 'link.txt'));
  symlinkSync('..', join(workspace, 'up'));
  return { parent, workspace };
}

/** The built server, for one test. */
export async function serve(workspace: string, flags: string[] = [], env: NodeJS.ProcessEnv = {}) {
  const client = await StdioClient.connect({
    args: [builtServer('cli-runner'), '--synchronous', ...flags],
    cwd: workspace,
    env: { ...IDENTITY, XDG_STATE_HOME: tempFolder(), ...env },
  });
  onTestFinished(async () => void (await client.close()));
  const call = (tool: string, args: object = {}) => finish(client, tool, args);
  /** Calls a tool that must succeed. */
  const run = async (tool: string, args: object = {}) => {
    const { text } = await call(tool, args);
    expect(text).toMatch(/\bexit 0 /);
    return text;
  };
  return { client, call, run };
}
