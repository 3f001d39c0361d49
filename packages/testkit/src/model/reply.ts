import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { sendJson } from '../loopback.ts';
import { countTokens } from './prompt-cache.ts';
import { AFTER_THINKING, sign } from './refusals.ts';
import type { Body } from './request.ts';
import type { Turn, Usage } from './turn.ts';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

type Event = { type: string; [field: string]: unknown };
/** A content block: whole, as a stream opens it, and the deltas that complete it. */
interface Part {
  block: object;
  opening: object;
  deltas: object[];
}

function errorBody(status: number, message: string): Event {
  return { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } };
}

export function sendError(response: ServerResponse, status: number, message: string, retryAfter?: number): void {
  const [header, wait] = retryAfter === undefined ? ['retry-after-ms', 1] : ['retry-after', retryAfter];
  sendJson(response, status, errorBody(status, message), { [header]: String(wait) });
}

function halves(text: string): string[] {
  const characters = [...text];
  return [characters.splice(0, characters.length / 2).join(''), characters.join('')];
}

function* partsOf(turn: Turn): Generator<Part> {
  const { thinking } = turn;
  if (thinking !== undefined) {
    const signature = sign(thinking);
    yield {
      block: { type: 'thinking', thinking, signature },
      opening: { thinking: '', signature: '' },
      deltas: [
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature },
      ],
    };
  }
  const text = turn.json === undefined ? turn.text : JSON.stringify(turn.json);
  if (text !== undefined) {
    const deltas = halves(text).map((half) => ({ type: 'text_delta', text: half }));
    yield { block: { type: 'text', text, citations: null }, opening: { text: '' }, deltas };
  }
  for (const { name, input } of turn.tools ?? []) {
    const id = `toolu_${randomUUID()}${thinking === undefined ? '' : AFTER_THINKING}`;
    const deltas = halves(JSON.stringify(input)).map((half) => ({ type: 'input_json_delta', partial_json: half }));
    yield { block: { type: 'tool_use', id, name, input, caller: { type: 'direct' } }, opening: { input: {} }, deltas };
  }
}

function frames(events: Event[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

export function sendTurn(response: ServerResponse, body: Body, turn: Turn, input: Partial<Usage>): void {
  const parts = [...partsOf(turn)];
  const content = parts.map(({ block }) => block);
  const usage = { ...input, output_tokens: countTokens(JSON.stringify(content)), ...turn.usage };
  const stop = turn.stop ?? (turn.tools?.length ? 'tool_use' : 'end_turn');
  const ending = {
    stop_reason: stop,
    stop_sequence: stop === 'stop_sequence' ? (body.stop_sequences?.[0] ?? null) : null,
    stop_details: stop === 'refusal' ? { type: 'refusal', category: null, explanation: null } : null,
  };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: body.model };
  if (!body.stream) {
    if (turn.drop) response.destroy();
    else sendJson(response, 200, { ...message, content, ...ending, usage });
    return;
  }
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  const events: Event[] = [
    { type: 'message_start', message: opening },
    { type: 'ping' },
    ...parts.flatMap((part, index) => [
      { type: 'content_block_start', index, content_block: { ...part.block, ...part.opening } },
      ...part.deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: ending, usage },
    { type: 'message_stop' },
  ];
  const firstHalf = events.slice(0, events.length / 2);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (turn.drop === 'connection') response.write(frames(firstHalf), () => response.destroy());
  else response.end(frames(turn.drop ? [...firstHalf, errorBody(529, 'Overloaded')] : events));
}
