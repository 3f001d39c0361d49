import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { hasMoreItems, MESSAGE_LIMIT } from '../validation/index.ts';
import { type Incoming, idAtEdges, refusal, refusalOfMalformed } from './refusals.ts';

const NEWLINE = 10;
/** How much is kept of each end of an oversized line. */
const EDGE_BYTES = 256;
const ITEM_LIMIT = 200_000;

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
    this.#pieces.push(piece);
    if (this.#lineBytes <= MESSAGE_LIMIT) return;
    const held = Buffer.concat(this.#pieces);
    this.#pieces = [Buffer.concat([held.subarray(0, EDGE_BYTES), held.subarray(-EDGE_BYTES)])];
  }

  #endLine(): void {
    const oversized = this.#lineBytes > MESSAGE_LIMIT;
    const line = Buffer.concat(this.#pieces);
    this.#pieces = [];
    this.#lineBytes = 0;
    if (oversized) this.#refuseUnread(line.toString(), `${MESSAGE_LIMIT} bytes`);
    else this.#receive(line.toString());
  }

  #receive(line: string): void {
    if (hasMoreItems(line, ITEM_LIMIT)) {
      this.#refuseUnread(line, `${ITEM_LIMIT} items in all of its lists and objects`);
      return;
    }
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
      if (this.#intercept(message)) return;
      const refused = refusalOfMalformed(message);
      if (refused) void this.write(refused);
      else this.onmessage?.(message as JSONRPCMessage);
    } catch {
      this.#refuse(ErrorCode.InvalidRequest, 'The message could not be read.');
    }
  }

  #refuseUnread(line: string, limit: string): void {
    const id = idAtEdges(line.slice(0, EDGE_BYTES), line.slice(-EDGE_BYTES));
    this.#refuse(ErrorCode.InvalidRequest, `A message may hold at most ${limit}.`, id);
  }

  #refuse(code: ErrorCode, message: string, id?: unknown): void {
    void this.write(refusal(id, code, message));
  }
}
