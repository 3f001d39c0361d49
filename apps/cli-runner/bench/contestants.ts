import { join } from 'node:path';
import { builtServer, type Launch, StdioClient, type ToolResult, tempFolder } from '@troika-mcp/testkit';
import { installPeer } from '@troika-mcp/testkit/bench';

const program = (name: string, command: string, synchronous: boolean): object => ({
  name,
  description: name,
  command,
  synchronous,
});

/** Holds the definitions, the data and the server's state, and is removed at the end. */
export const workspace: string = tempFolder({
  'tools/echo.json': program('echo', '/bin/echo', false),
  'tools/cat.json': program('cat', 'cat', true),
  'tools/sleep.json': program('sleep', 'sleep', false),
});

export function cliRunner(flags: string[], cwd: string = workspace): Launch {
  const env = {
    XDG_STATE_HOME: join(workspace, 'state'),
    XDG_CONFIG_HOME: join(workspace, 'config'),
    CLAUDE_PROJECT_DIR: '',
  };
  return { args: [builtServer('cli-runner'), ...flags], cwd, env };
}

export interface Contestant {
  client: StdioClient;
  run(program: 'echo' | 'cat' | 'sleep', ...args: string[]): Promise<ToolResult>;
}

export async function startOurs(...flags: string[]): Promise<Contestant> {
  const client = await StdioClient.connect(cliRunner(['--tools-dir', 'tools', ...flags]));
  return { client, run: (name, ...args) => client.call(name, { args }) };
}

const PEERS = {
  'bash-command-mcp': { version: '0.1.5', script: 'dist/index.js', tool: 'run' },
  'mcp-server-commands': { version: '0.5.0', script: 'build/index.js', tool: 'run_command' },
};

export async function startPeer(name: keyof typeof PEERS): Promise<Contestant> {
  const { version, script, tool } = PEERS[name];
  const args = [join(installPeer(name, version), script)];
  const client = await StdioClient.connect({ args, cwd: workspace, env: { OTEL_ENABLED: 'false' } });
  return {
    client,
    run: (command, ...words) => client.call(tool, { command: [`/bin/${command}`, ...words].join(' ') }),
  };
}
