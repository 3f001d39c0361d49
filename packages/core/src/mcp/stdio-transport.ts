import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { MESSAGE_LIMIT } from '../validation/index.ts';

const NEWLINE = 10;

/** A JSON object from the client, with nothing checked yet. */
export interface Incoming {
  id?: unknown;
  method?: unknown;
  params?: Record<string, unknown> | null;
}

/** Lines of JSON over stdio. A bad or oversized line is answered with an error and ends nothing. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #intercept: (message: Incoming) => boolean;
  #pieces: Buffer[] = [];
  #lineBytes = 0;

  /** `intercept` sees each message first, and returns true to keep it from the SDK. */
  constructor(intercept: (message: Incoming) => boolean) {
    this.#intercept = intercept;
  }

  async start(): Promise<void> {
    process.stdin.on('data', (chunk: Buffer) => this.#read(chunk));
    process.stdin.once('end', () => this.#endLine());
  }

  async close(): Promise<void> {
    process.stdin.pause();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.write(message);
  }

  /** Resolves to whether the message left this process. */
  write(message: object): Promise<boolean> {
    return new Promise((resolve) => process.stdout.write(`${JSON.stringify(message)}\n`, (error) => resolve(!error)));
  }

  #read(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (this.#lineBytes === 0) this.#receive(chunk.toString('utf8', start, end));
      else {
        this.#hold(chunk.subarray(start, end));
        this.#endLine();
      }
      start = end + 1;
    }
    if (start < chunk.length) this.#hold(chunk.subarray(start));
  }

  #hold(piece: Buffer): void {
    this.#lineBytes += piece.length;
    if (this.#lineBytes <= MESSAGE_LIMIT) this.#pieces.push(piece);
    else this.#pieces = [];
  }

  #endLine(): void {
    const oversized = this.#lineBytes > MESSAGE_LIMIT;
    const line = Buffer.concat(this.#pieces).toString();
    this.#pieces = [];
    this.#lineBytes = 0;
    if (oversized) this.#refuse(ErrorCode.InvalidRequest, `A message may hold at most ${MESSAGE_LIMIT} bytes.`);
    else this.#receive(line);
  }

  #receive(line: string): void {
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {
      if (line.trim()) this.#refuse(ErrorCode.ParseError, 'The line is not JSON.');
      return;
    }
    if (typeof message !== 'object' || message === null || Array.isArray(message)) {
      this.#refuse(ErrorCode.InvalidRequest, 'A message must be one JSON object.');
      return;
    }
    try {
      if (!this.#intercept(message)) this.onmessage?.(message as JSONRPCMessage);
    } catch {
      this.#refuse(ErrorCode.InvalidRequest, 'The message could not be read.');
    }
  }

  #refuse(code: ErrorCode, message: string): void {
    void this.write({ jsonrpc: '2.0', error: { code, message } });
  }
}
