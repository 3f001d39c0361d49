import assert from 'node:assert';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { connectRealClient, type RealClient } from '../packages/testkit/src/index.ts';

interface Entry {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

export interface Editor {
  /** The number of tools of each server. */
  tools: Record<string, number>;
  /** Calls whichever server has the tool, and throws if that fails. */
  call(tool: string, args?: Record<string, unknown>): Promise<string>;
  close(): Promise<void>;
}

/** Starts every server in a project's `.mcp.json` as an editor would: in the project, with `${NAME:-}` filled in. */
export async function openEditor(project: string, environment: NodeJS.ProcessEnv): Promise<Editor> {
  const entries: Record<string, Entry> = JSON.parse(readFileSync(join(project, '.mcp.json'), 'utf8')).mcpServers;
  const expand = (text: string): string => text.replace(/\$\{(\w+):-\}/g, (_, name) => environment[name] ?? '');
  const servers: { name: string; client: RealClient; tools: string[] }[] = await Promise.all(
    Object.entries(entries).map(async ([name, { command, args, env = {} }]) => {
      // The client starts this Node, which must be the one that the config names.
      assert.equal(realpathSync(command), realpathSync(process.execPath));
      const own = Object.fromEntries(Object.entries(env).map(([key, value]) => [key, expand(value)]));
      const client = await connectRealClient({ args, cwd: project, env: { ...environment, ...own } });
      return { name, client, tools: await client.toolNames() };
    }),
  );
  return {
    tools: Object.fromEntries(servers.map(({ name, tools }) => [name, tools.length])),
    async call(tool, args) {
      const server = servers.find(({ tools }) => tools.includes(tool));
      assert(server, `No server has ${tool}.`);
      const { text, isError } = await server.client.call(tool, args);
      assert(!isError, text);
      return text;
    },
    close: async () => void (await Promise.all(servers.map(({ client }) => client.close()))),
  };
}
