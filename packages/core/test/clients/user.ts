import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from '@decimalturn/toml-patch';
import { builtServer, type Files, runCli, tempFolder } from '@troika-mcp/testkit';
import { parse as parseJson } from 'jsonc-parser';

export const RUNNER = builtServer('cli-runner');
export const ORCHESTRATOR = builtServer('agentic-orchestrator');

/** Someone with an empty home folder and one project. */
export function newUser(files: Files = {}) {
  const home = tempFolder();
  const project = tempFolder(files);
  const env = { HOME: home, XDG_CONFIG_HOME: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' };
  const text = (path: string) =>
    readFileSync(path.startsWith('~') ? home + path.slice(1) : join(project, path), 'utf8');
  return {
    home,
    project,
    env,
    text,
    read: (path: string) => (path.endsWith('.toml') ? parseToml(text(path)) : parseJson(text(path))),
    init: (words: string, { script = RUNNER, cwd = project, more = {} } = {}) =>
      runCli({ args: [script, 'init', ...words.split(' ').filter(Boolean)], cwd, env: { ...env, ...more } }),
  };
}
