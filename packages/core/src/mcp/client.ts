import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { noValidator } from './no-validator.ts';
import type { Reply } from './tool.ts';

/** How long a server has to leave by itself once its input has ended. */
const EXIT_GRACE_MS = 500;

export interface ClientOptions {
  /** Who is calling. */
  identity: { name: string; version: string };
  command: string;
  args: string[];
  /** The server gets these and the few that any program needs, such as `PATH`, but none of our keys. */
  env: Record<string, string>;
  /** For the handshake, and for each call. */
  timeoutMs: number;
}

/** Another server on stdio, started at once. Not exported by `index.ts`, so that no server pays for it at its start. */
export class ToolClient {
  readonly #client: Client;
  readonly #transport: StdioClientTransport;
  readonly #limits: { timeout: number };
  readonly #connected: Promise<void>;
  /** Undefined once the process has ended. */
  #pid: number | undefined;

  constructor({ identity, command, args, env, timeoutMs }: ClientOptions) {
    this.#limits = { timeout: timeoutMs };
    this.#transport = new StdioClientTransport({ command, args, env, stderr: 'ignore' });
    this.#client = new Client(identity, { jsonSchemaValidator: noValidator });
    this.#client.onclose = () => {
      this.#pid = undefined;
    };
    this.#connected = this.#client.connect(this.#transport, this.#limits);
    this.#pid = this.#transport.pid ?? undefined;
    // The first call reports it.
    this.#connected.catch(() => {});
  }

  /** Rejects when the server is gone or silent. A tool's own failure is a reply. */
  async call(name: string, args: Record<string, unknown>): Promise<Reply> {
    await this.#connected;
    const { content, isError } = await this.#client.callTool({ name, arguments: args }, undefined, this.#limits);
    const text = (content as { text?: string }[]).map((part) => part.text ?? '').join('\n');
    return { text, isError: isError === true };
  }

  /** The SDK alone would wait four seconds for a server that hangs. */
  async close(graceMs: number = EXIT_GRACE_MS): Promise<void> {
    const closed = this.#client.close();
    await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, graceMs).unref())]);
    try {
      if (this.#pid !== undefined) process.kill(this.#pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}
