import * as z from 'zod';

const cacheControl = z.looseObject({ type: z.literal('ephemeral') }).nullish();
const jsonSchema = z.record(z.string(), z.unknown());
const cached = { cache_control: cacheControl };

const text = z.strictObject({
  type: z.literal('text'),
  text: z.string().regex(/\S/, 'text content blocks must contain non-whitespace text'),
  citations: z.array(z.unknown()).nullish(),
  ...cached,
});
const media = z.looseObject({ type: z.enum(['image', 'document']), ...cached });
const block = z.discriminatedUnion('type', [
  text,
  media,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.strictObject({
    type: z.literal('tool_use'),
    id: z.string(),
    name: z.string(),
    input: z.looseObject({}),
    caller: z.unknown().optional(),
    ...cached,
  }),
  z.strictObject({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.preprocess(asBlocks, z.array(z.discriminatedUnion('type', [text, media]))),
    is_error: z.boolean().optional(),
    ...cached,
  }),
]);

function asBlocks(content: unknown): unknown {
  if (content === undefined || content === '') return [];
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

const tool = z.looseObject({
  name: z.string().regex(/^[\w-]{1,128}$/),
  input_schema: z.looseObject({ type: z.literal('object') }),
  strict: z.boolean().optional(),
  ...cached,
});

/** The Messages API, with all content as blocks. Being strict, it refuses `temperature`, `top_p` and `top_k`. */
export const messagesBody = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(1),
  messages: z
    .array(z.strictObject({ role: z.enum(['user', 'assistant']), content: z.preprocess(asBlocks, z.array(block)) }))
    .min(1),
  system: z.preprocess(asBlocks, z.array(text)),
  tools: z.array(tool).default([]),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'none'], 'a forced tool_choice is not supported') }).optional(),
  thinking: z.looseObject({ type: z.string() }).optional(),
  output_config: z
    .strictObject({
      effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).nullish(),
      format: z.strictObject({ type: z.literal('json_schema'), schema: jsonSchema }).nullish(),
    })
    .optional(),
  stop_sequences: z.array(z.string()).optional(),
  stream: z.boolean().optional(),
  metadata: z.strictObject({ user_id: z.string().nullish() }).optional(),
  service_tier: z.enum(['auto', 'standard_only']).optional(),
  ...cached,
});

export type Body = z.infer<typeof messagesBody>;
export type Block = z.infer<typeof block>;

export interface ToolOutcome {
  name: string;
  text: string;
  isError: boolean;
}

/** A request, with the parts that scripts choose by and tests assert on. */
export interface ModelRequest {
  body: Body;
  system: string;
  /** The first user message. */
  prompt: string;
  /** The system prompt and every message, tool results included. */
  text: string;
  /** How many times the model has already answered in this conversation. */
  turn: number;
  /** The names of the tools on offer. */
  tools: string[];
  /** The top-level fields of the structured output that is asked for. */
  outputFields: string[];
  /** The tool results in the last message. */
  results: ToolOutcome[];
}

function textOf(blocks: readonly Block[]): string {
  return blocks
    .flatMap((part) => {
      if (part.type === 'tool_result') return textOf(part.content);
      return part.type === 'text' ? part.text : [];
    })
    .join('\n');
}

export function describeRequest(body: Body): ModelRequest {
  const blocks = body.messages.flatMap((message) => message.content);
  const called = new Map(blocks.flatMap((part) => (part.type === 'tool_use' ? [[part.id, part.name]] : [])));
  return {
    body,
    system: textOf(body.system),
    prompt: textOf(body.messages[0]?.content ?? []),
    text: textOf([...body.system, ...blocks]),
    turn: body.messages.filter((message) => message.role === 'assistant').length,
    tools: body.tools.map(({ name }) => name),
    outputFields: Object.keys(body.output_config?.format?.schema.properties ?? {}),
    results: (body.messages.at(-1)?.content ?? [])
      .filter((part) => part.type === 'tool_result')
      .map((part) => ({
        name: called.get(part.tool_use_id) ?? '',
        text: textOf(part.content),
        isError: part.is_error ?? false,
      })),
  };
}
