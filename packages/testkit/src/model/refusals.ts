import { createHash } from 'node:crypto';
import { schemaFaults } from './output-schema.ts';
import type { Body } from './request.ts';

const CACHE_BREAKPOINTS = 4;
/** Ends the id of a tool call that came after thinking, so that the checker needs no memory of its replies. */
export const AFTER_THINKING = '_t';

export function sign(thinking: string): string {
  return createHash('sha256').update(thinking).digest('base64');
}

function* conversationFaults(messages: Body['messages']): Generator<string> {
  const seen = new Set<string>();
  let awaited = new Set<string>();
  for (const [index, { role, content }] of messages.entries()) {
    const at = `messages.${index}`;
    if (content.length === 0) yield `${at}: all messages must have non-empty content`;
    for (const block of content) {
      if (block.type !== 'tool_result') {
        if (awaited.size > 0) break;
      } else if (role !== 'user' || !awaited.delete(block.tool_use_id)) {
        yield `${at}: unexpected tool_use_id found in tool_result blocks: ${block.tool_use_id}`;
      } else if (block.is_error && block.content.length === 0) {
        yield `${at}: tool_result content cannot be empty if is_error is true`;
      }
    }
    if (awaited.size > 0) {
      yield `${at}: tool_use ids were found without tool_result blocks immediately after: ${[...awaited].join(', ')}`;
    }
    awaited = new Set();
    for (const block of content) {
      if (block.type === 'thinking' && block.signature !== sign(block.thinking)) {
        yield `${at}: thinking blocks cannot be modified: invalid signature`;
      }
      if (block.type !== 'tool_use') continue;
      if (seen.has(block.id)) yield `${at}: tool_use ids must be unique`;
      if (index === messages.length - 2 && block.id.endsWith(AFTER_THINKING) && content[0]?.type !== 'thinking') {
        yield `${at}: thinking blocks in the latest assistant message cannot be removed`;
      }
      seen.add(block.id);
      awaited.add(block.id);
    }
  }
  if (messages.at(-1)?.role === 'assistant') {
    yield 'This model does not support assistant message prefill. The conversation must end with a user message.';
  }
}

/** Why the real API would answer 400 to a request of the right shape. */
export function* requestFaults(body: Body): Generator<string> {
  yield* conversationFaults(body.messages);
  if (body.model.includes('opus') && ['enabled', 'disabled'].includes(body.thinking?.type ?? '')) {
    yield `thinking.type.${body.thinking?.type} is not supported for this model`;
  }
  if (new Set(body.tools.map(({ name }) => name)).size < body.tools.length) yield 'tools: Tool names must be unique';
  for (const { name, input_schema: schema, strict } of body.tools) {
    if (schema.oneOf || schema.anyOf || schema.allOf) {
      yield `tools.${name}.input_schema: oneOf, allOf and anyOf are not supported at the top level`;
    }
    if (strict) for (const fault of schemaFaults(schema)) yield `tools.${name}.input_schema: ${fault}`;
  }
  const format = body.output_config?.format;
  if (format) for (const fault of schemaFaults(format.schema)) yield `output_config.format.schema: ${fault}`;
  const parts = [body, ...body.tools, ...body.system, ...body.messages.flatMap(({ content }) => content)];
  if (parts.filter((part) => 'cache_control' in part && part.cache_control).length > CACHE_BREAKPOINTS) {
    yield `A maximum of ${CACHE_BREAKPOINTS} blocks with cache_control may be provided`;
  }
  // JSON.stringify escapes a surrogate only when it has lost its partner, as when text is cut inside an emoji.
  if (/(?<!\\)(?:\\\\)*\\ud[89a-f]/.test(JSON.stringify(body)))
    yield 'The request body is not valid JSON: lone surrogate';
}
