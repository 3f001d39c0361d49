import Anthropic from '@anthropic-ai/sdk';
import { TroikaError } from '@troika-mcp/core/validation';
import { countIn, type RetryPolicy, withRetries } from '../retry/with-retries.ts';
import { stoppedEarly } from './stop-reasons.ts';
import type { TokenMeter } from './tokens.ts';

export type ModelRequest = Omit<Anthropic.MessageCreateParamsNonStreaming, 'model' | 'stream'>;
export type ModelReply = Pick<Anthropic.Message, 'content' | 'stop_reason'>;

export interface ModelOptions extends Pick<RetryPolicy, 'signal' | 'onPause'> {
  apiKey: string;
  baseUrl: string | undefined;
  id: string;
  meter: TokenMeter;
}

const STREAM_IDLE_MS = 5 * 60_000;
const TOO_LONG = /prompt is too long|exceeds? (?:the )?context (?:limit|window)/i;
const NEXT_STEPS: Record<number, string> = {
  401: 'Check ANTHROPIC_API_KEY.',
  404: 'Check "models" in .agentic/config.json, and ANTHROPIC_BASE_URL.',
};

/** A failure without a status is a connection or a stream that broke. */
function pauseAfter(error: unknown, backoffMs: number): number | undefined {
  if (!(error instanceof Anthropic.APIError) || error.status === undefined) return backoffMs;
  if (error.status < 500 && ![408, 409, 429].includes(error.status)) return undefined;
  const seconds = countIn(error.headers?.get('retry-after'));
  return countIn(error.headers?.get('retry-after-ms')) ?? (seconds === undefined ? backoffMs : seconds * 1000);
}

function modelError(error: unknown): TroikaError {
  const { status = 0, message, error: body } = error as InstanceType<typeof Anthropic.APIError>;
  const said = (body as { error?: { message?: string } } | undefined)?.error?.message ?? message;
  // The same conversation would be refused for ever, so this is a stop and not a failure to try again after.
  if (status === 413 || (status === 400 && TOO_LONG.test(said))) {
    return stoppedEarly({ content: [], stop_reason: 'model_context_window_exceeded' });
  }
  const how = status ? `answered ${status}` : 'failed';
  return new TroikaError('MODEL_ERROR', `The model's API ${how}: ${said.replace(/\.$/, '')}.`, {
    next: NEXT_STEPS[status],
    cause: error,
  });
}

/** One model, for one step. It holds no credentials but its own key, and every call is metered. */
export class Model {
  readonly #options: ModelOptions;
  readonly #client: Anthropic;

  constructor(options: ModelOptions) {
    this.#options = options;
    // The SDK's own retries miss a stream that breaks off.
    this.#client = new Anthropic({
      apiKey: options.apiKey,
      authToken: null,
      baseURL: options.baseUrl ?? null,
      maxRetries: 0,
      streamIdleTimeout: STREAM_IDLE_MS,
    });
  }

  /** `keep` gets the reply before anything else can fail, since it has been paid for. */
  async reply(
    request: ModelRequest,
    { signal = this.#options.signal, keep }: { signal?: AbortSignal; keep?: (reply: ModelReply) => void } = {},
  ): Promise<ModelReply> {
    const { id, meter, onPause } = this.#options;
    meter.requireBudget();
    const {
      content: blocks,
      stop_reason,
      usage,
    } = await this.#attempt(signal, onPause, () =>
      this.#client.messages.stream({ ...request, model: id }, { signal }).finalMessage(),
    );
    // The API may send a blank text block, and refuses to take one back.
    const content = blocks.filter((block) => block.type !== 'text' || block.text.trim());
    keep?.({ content, stop_reason });
    await meter.record({
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
    });
    return { content, stop_reason };
  }

  /** Fails unless the key may use this model. It costs no tokens. */
  async verify(): Promise<void> {
    const { id, signal } = this.#options;
    await this.#attempt(signal, undefined, () => this.#client.models.retrieve(id, {}, { signal }));
  }

  async #attempt<Result>(
    signal: AbortSignal,
    onPause: RetryPolicy['onPause'],
    send: () => Promise<Result>,
  ): Promise<Result> {
    try {
      return await withRetries(send, { signal, pauseAfter, onPause });
    } catch (error) {
      signal.throwIfAborted();
      throw modelError(error);
    }
  }
}
