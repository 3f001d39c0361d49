import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Launch, ToolResult } from './stdio-client.ts';

export interface RealClient {
  toolNames(): Promise<string[]>;
  call(name: string, args?: Record<string, unknown>): Promise<ToolResult>;
  close(): Promise<void>;
}

const IDENTITY = { name: 'testkit', version: '0' };

type Stdio = ConstructorParameters<typeof StdioClientTransport>[0];

interface SdkClient {
  listTools(): Promise<{ tools: { name: string }[] }>;
  callTool(params: { name: string; arguments: Record<string, unknown> }): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}

async function firstLine(stdio: Stdio): Promise<SdkClient> {
  const client = new Client(IDENTITY);
  await client.connect(new StdioClientTransport(stdio));
  return client;
}

async function secondLine(stdio: Stdio): Promise<SdkClient> {
  const sdk = await import('@modelcontextprotocol/client');
  const transports = await import('@modelcontextprotocol/client/stdio');
  const client = new sdk.Client(IDENTITY);
  await client.connect(new transports.StdioClientTransport(stdio));
  return client;
}

/** Connects one of the two official client libraries: `sdk` 1.x or `client` 2.x. */
export async function connectRealClient(launch: Launch, library: 'sdk' | 'client' = 'sdk'): Promise<RealClient> {
  const env = { ...process.env, ...launch.env } as Record<string, string>;
  const stdio: Stdio = { ...launch, command: process.execPath, env, stderr: 'ignore' };
  const client = await (library === 'sdk' ? firstLine(stdio) : secondLine(stdio));
  return {
    toolNames: async () => (await client.listTools()).tools.map((tool) => tool.name),
    async call(name, args = {}) {
      const { content, isError } = await client.callTool({ name, arguments: args });
      return { text: (content as { text: string }[]).map((part) => part.text).join('\n'), isError: isError === true };
    },
    close: () => client.close(),
  };
}
