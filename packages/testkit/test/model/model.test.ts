import Anthropic from '@anthropic-ai/sdk';
import { zodOutputFormat } from '@anthropic-ai/sdk/helpers/zod';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { STOP_REASONS, startModel } from '../../src/model/index.ts';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const base = { model: 'claude-sonnet-5-6', max_tokens: 1000, messages: [user('Hello')] };
const read = { name: 'read', input_schema: { type: 'object' } };

async function setUp(script, streaming = false) {
  const model = await startModel(script);
  onTestFinished(() => model.close());
  const client = new Anthropic({ baseURL: model.url, apiKey: model.apiKey });
  const ask = (more = {}) =>
    streaming
      ? client.messages.stream({ ...base, ...more }).finalMessage()
      : client.messages.create({ ...base, ...more });
  return { model, client, ask };
}

describe.each([true, false])('streaming: %s', (streaming) => {
  test('interleaves tool loops with thinking, and caches each one by prefix', async () => {
    const { ask } = await setUp(
      ({ turn, prompt, results }) =>
        turn === 0
          ? { thinking: 'Look first', text: '読む🙂', tools: [{ name: 'read', input: { path: prompt } }] }
          : { text: `${results[0].name} gave ${results[0].text}` },
      streaming,
    );
    const loop = async (path) => {
      const options = { tools: [read], cache_control: { type: 'ephemeral' } };
      const first = await ask({ ...options, messages: [user(path)] });
      expect(first).toMatchObject({ stop_reason: 'tool_use', content: [{}, { text: '読む🙂' }, { input: { path } }] });
      const result = { type: 'tool_result', tool_use_id: first.content[2].id, content: path };
      const second = await ask({ ...options, messages: [user(path), assistant(first.content), user([result])] });
      expect(first.usage.cache_read_input_tokens).toBe(0);
      expect(second.usage.cache_read_input_tokens).toBe(first.usage.cache_creation_input_tokens);
      const forgetful = [user(path), assistant(first.content.slice(1)), user([result])];
      await expect(ask({ ...options, messages: forgetful })).rejects.toThrow('cannot be removed');
      return second.content[0].text;
    };
    expect(await Promise.all([loop('a'), loop('b')])).toEqual(['read gave a', 'read gave b']);
  });

  test('gives every stop reason', async () => {
    const { ask } = await setUp(
      STOP_REASONS.map((stop) => ({ stop, usage: { output_tokens: 7 } })),
      streaming,
    );
    for (const stop of STOP_REASONS)
      expect(await ask()).toMatchObject({ stop_reason: stop, usage: { output_tokens: 7 } });
  });

  test('gives structured output only when it fits the schema', async () => {
    const { model, ask } = await setUp([{ json: { size: 2 } }, { json: { size: 'two' } }], streaming);
    const output_config = { format: zodOutputFormat(z.object({ size: z.int().min(1) })) };
    expect((await ask({ output_config })).content[0].text).toBe('{"size":2}');
    expect(model.requests[0].outputFields).toEqual(['size']);
    await expect(ask({ output_config })).rejects.toThrow('does not fit');
  });
});

test('the SDK retries a 429 and a 529, but not a dropped stream', async () => {
  const turns = [{ error: 429 }, { error: 529 }, { text: 'At last' }];
  const { model, ask } = await setUp([...turns, { text: 'a', drop: 'connection' }, { drop: 'overloaded' }], true);
  expect((await ask()).content[0].text).toBe('At last');
  await expect(ask()).rejects.toThrow();
  await expect(ask()).rejects.toThrow('overloaded_error');
  expect(model.requests).toHaveLength(5);
  await expect(ask()).rejects.toThrow('has no turn');
});

test('knows its key and its models', async () => {
  const { client, ask } = await setUp([]);
  expect((await client.models.retrieve(base.model)).id).toBe(base.model);
  await expect(client.withOptions({ apiKey: 'wrong' }).models.list()).rejects.toMatchObject({ status: 401 });
  await expect(ask({ model: 'claude-none' })).rejects.toMatchObject({ status: 404 });
});

const call = { type: 'tool_use', id: 'a', name: 'read', input: {} };
const result = { type: 'tool_result', tool_use_id: 'a', content: 'x' };
const after = (said, answer) => ({ messages: [user('Hi'), assistant(said), user(answer)] });
const format = (schema) => ({ output_config: { format: { type: 'json_schema', schema } } });
const closed = (a) => format({ type: 'object', additionalProperties: false, properties: { a } });

test.each([
  ['temperature', { temperature: 0 }],
  ['forced tool_choice', { tools: [read], tool_choice: { type: 'tool', name: 'read' } }],
  ['prefill', { messages: [user('Hi'), assistant('{')] }],
  ['thinking.type.disabled', { model: 'claude-opus-5-6', thinking: { type: 'disabled' } }],
  ['non-whitespace', { messages: [user([{ type: 'text', text: '' }])] }],
  ['non-empty content', after([], 'Go on')],
  ['without tool_result', after([call], 'Go on')],
  ['without tool_result', after([call], [{ type: 'text', text: 'First' }, result])],
  ['unexpected tool_use_id', after('Yes', [result])],
  ['cannot be empty', after([call], [{ ...result, content: '', is_error: true }])],
  ['cannot be modified', after([{ type: 'thinking', thinking: 'Changed', signature: 'x' }], 'Go on')],
  ['must be unique', { tools: [read, read] }],
  ['additionalProperties', format({ type: 'object' })],
  ['minimum', closed({ type: 'number', minimum: 1 })],
  ['recursive', closed({ $ref: '#' })],
  ['maximum of 4', { system: Array(5).fill({ type: 'text', text: 'a', cache_control: { type: 'ephemeral' } }) }],
  ['surrogate', { system: 'a🙂'.slice(0, 2) }],
])('answers 400: %s', async (reason, request) => {
  const { model, ask } = await setUp([{ text: 'Accepted' }]);
  await expect(ask(request)).rejects.toMatchObject({ status: 400 });
  expect(model.problems).toEqual([expect.stringContaining(reason)]);
});
