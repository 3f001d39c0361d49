import type { ModelRequest } from './request.ts';

export const STOP_REASONS = [
  'end_turn',
  'tool_use',
  'max_tokens',
  'stop_sequence',
  'pause_turn',
  'refusal',
  'model_context_window_exceeded',
  'schema_enforcement_failed',
] as const;
export type StopReason = (typeof STOP_REASONS)[number];

export interface ToolCall {
  name: string;
  input: object;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

/** What the model does with one request. */
export interface Turn {
  thinking?: string;
  text?: string;
  /** Structured output. It must fit the request's schema, as the real model's does: use `text` for one that does not. */
  json?: unknown;
  tools?: ToolCall[];
  /** By default `tool_use` when there are tools, else `end_turn`. */
  stop?: StopReason;
  /** Replaces figures that are otherwise worked out from the request and the cache. */
  usage?: Partial<Usage>;
  delayMs?: number;
  /** Answers with this HTTP status, such as 429 or 529. */
  error?: number;
  /** Seconds, sent with `error`. By default the client is told to retry at once. */
  retryAfter?: number;
  /** Breaks off halfway: by cutting the connection, or with an `overloaded_error` event in a stream. */
  drop?: 'connection' | 'overloaded';
}

/** Turns in order of arrival, or a function of the request, which suits conversations that interleave. */
export type Script = Turn[] | ((request: ModelRequest) => Turn | undefined | Promise<Turn | undefined>);
