import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { noteConversation } from '../clients/index.ts';
import { type Incoming, isToken, refusal, type Token } from './refusals.ts';
import type { Call, Reply } from './tool.ts';
import { ToolCall } from './tool-call.ts';

/** A cancellation can cross its reply on the wire, so this many answered calls can still be taken back. */
const RECALLABLE_CALLS = 256;

export interface CallRoute {
  maxWaitMs: number;
  write(message: object): Promise<boolean>;
  answer(name: string, args: unknown, call: Call): Promise<Reply>;
}

/**
 * Serves `tools/call` and its cancellation, in place of the SDK: the SDK does not tell a handler
 * whether its reply was written, ignores a cancellation that arrives just after it, and spends
 * more time validating a call than a quick tool takes to run.
 */
export class OpenCalls {
  readonly #route: CallRoute;
  readonly #byRequest = new Map<Token, ToolCall>();
  readonly #recallable = new Map<Token, ToolCall>();
  readonly #unsettled = new Set<Promise<void>>();

  constructor(route: CallRoute) {
    this.#route = route;
  }

  /** Takes the message if it is a call or a cancellation. */
  take({ id, method, params }: Incoming): boolean {
    if (method === 'tools/call' && isToken(id)) this.#track(this.#serve(id, params ?? {}));
    else if (method === 'notifications/cancelled' && isToken(params?.requestId)) this.#cancel(params.requestId);
    else return false;
    return true;
  }

  async settled(): Promise<void> {
    await Promise.all(this.#unsettled);
  }

  /** Unlike a cancellation by the client, this leaves each call to give its answer. */
  abortAll(): void {
    for (const call of this.#byRequest.values()) call.abort();
  }

  #track(work: Promise<void>): void {
    const tracked: Promise<void> = work.catch(console.error).finally(() => this.#unsettled.delete(tracked));
    this.#unsettled.add(tracked);
  }

  async #serve(id: Token, params: Record<string, unknown>): Promise<void> {
    const { maxWaitMs, write, answer } = this.#route;
    if (typeof params.name !== 'string') {
      return void write(refusal(id, ErrorCode.InvalidParams, 'params.name must be the name of a tool.'));
    }
    if (this.#byRequest.has(id)) {
      return void write(refusal(id, ErrorCode.InvalidRequest, 'A call with this id is still open.'));
    }
    noteConversation(params._meta);
    const token = (params._meta as { progressToken?: unknown } | null | undefined)?.progressToken;
    const call = new ToolCall('mcp', maxWaitMs, isToken(token) ? this.#progressWriter(token) : undefined);
    this.#byRequest.set(id, call);
    const reply = await answer(params.name, params.arguments ?? {}, call);
    call.endProgress();
    if (this.#byRequest.get(id) !== call) return call.lost();
    this.#byRequest.delete(id);

    if (call.hasStake) this.#keepRecallable(id, call);
    const result = { content: [{ type: 'text', text: reply.text }], ...(reply.isError && { isError: true }) };
    return (await write({ jsonrpc: '2.0', id, result })) ? call.delivered() : call.lost();
  }

  #progressWriter(progressToken: Token): (message: string) => void {
    let progress = 0;
    return (message) => {
      const params = { progressToken, progress: ++progress, message };
      void this.#route.write({ jsonrpc: '2.0', method: 'notifications/progress', params });
    };
  }

  #keepRecallable(id: Token, call: ToolCall): void {
    this.#recallable.set(id, call);
    const [oldest] = this.#recallable.keys();
    if (oldest !== undefined && this.#recallable.size > RECALLABLE_CALLS) this.#recallable.delete(oldest);
  }

  #cancel(id: Token): void {
    this.#byRequest.get(id)?.abort();
    this.#byRequest.delete(id);
    const answered = this.#recallable.get(id);
    this.#recallable.delete(id);
    if (answered) this.#track(answered.lost());
  }
}
