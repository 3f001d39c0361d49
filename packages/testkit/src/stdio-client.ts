import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';

export interface Launch {
  /** A script for this Node, and its arguments. */
  args: string[];
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
}

export interface Message {
  id?: number | string;
  method?: string;
  params?: Record<string, unknown>;
  result?: Record<string, unknown>;
  error?: { code: number; message: string };
}

export interface ToolResult {
  text: string;
  isError: boolean;
}

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: { properties: Record<string, Record<string, unknown>>; required?: string[] };
  annotations: Record<string, boolean>;
}

/** A bare JSON-RPC client: light enough for benchmarks, and free to misbehave in tests. */
export class StdioClient {
  readonly process: ChildProcessWithoutNullStreams;
  /** Resolves to the exit status, or the signal's name. */
  readonly exited: Promise<number | string>;
  /** Everything from the server that answered no open request. */
  readonly notifications: Message[] = [];
  stderr = '';
  instructions = '';
  readonly #waiting = new Map<unknown, (message: Message) => void>();
  #lastId = 0;

  /** Starts a server and completes the handshake. */
  static async connect(launch: Launch): Promise<StdioClient> {
    const client = new StdioClient(launch);
    const { instructions } = await client.request('initialize', {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'testkit', version: '0' },
    });
    client.instructions = String(instructions ?? '');
    client.send({ method: 'notifications/initialized' });
    return client;
  }

  private constructor({ args, cwd, env }: Launch) {
    this.process = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env } });
    this.process.stdin.on('error', () => {});
    this.process.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr += text;
    });
    // Not readline, which on Node 24 also ends a line at a U+2028 inside a JSON string.
    let unfinished = '';
    this.process.stdout.setEncoding('utf8').on('data', (text: string) => {
      const lines = text.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      for (const line of lines) this.#receive(JSON.parse(line));
    });
    this.exited = new Promise((resolve) => {
      this.process.once('close', (code, signal) => {
        const error = { code: -1, message: `The server ended (${code ?? signal}): ${this.stderr}` };
        for (const settle of this.#waiting.values()) settle({ error });
        resolve(code ?? String(signal));
      });
    });
  }

  /** The id of the request sent last, for `cancel`. */
  get lastId(): number {
    return this.#lastId;
  }

  send(message: Message): void {
    this.process.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  request(method: string, params: Record<string, unknown> = {}): Promise<Record<string, unknown>> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, error }) => (result ? resolve(result) : reject(new Error(error?.message))));
      this.send({ id, method, params });
    });
  }

  async listTools(): Promise<ListedTool[]> {
    return (await this.request('tools/list')).tools as ListedTool[];
  }

  async call(name: string, args: object = {}, progressToken?: string): Promise<ToolResult> {
    const params = { name, arguments: args, ...(progressToken && { _meta: { progressToken } }) };
    const { content, isError } = await this.request('tools/call', params);
    return { text: (content as { text: string }[]).map((part) => part.text).join('\n'), isError: isError === true };
  }

  /** Cancels a request, open or answered. An open one's promise never settles. */
  cancel(requestId: number): void {
    this.#waiting.delete(requestId);
    this.send({ method: 'notifications/cancelled', params: { requestId } });
  }

  /** Ends the server's input and waits for it to exit. */
  close(): Promise<number | string> {
    this.process.stdin.end();
    return this.exited;
  }

  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | string> {
    this.process.kill(signal);
    return this.exited;
  }

  #receive(message: Message): void {
    const settle = message.method === undefined ? this.#waiting.get(message.id) : undefined;
    if (!settle) return void this.notifications.push(message);
    this.#waiting.delete(message.id);
    settle(message);
  }
}

export interface Finished {
  status: number | string;
  stdout: string;
  stderr: string;
}

/** Runs a script's command line to its end. */
export function runCli({ args, cwd, env }: Launch): Promise<Finished> {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? String(error.signal)) : 0, stdout, stderr }),
    ).stdin?.end();
  });
}
