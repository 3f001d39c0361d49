import { expect, test } from 'vitest';
import * as z from 'zod';
import { defineTool, inputSchemaOf } from '../../src/mcp/index.ts';

const toolWith = (shape, name = 'tool') =>
  defineTool({ name, description: '', input: z.object(shape), annotations: {}, handler: () => ({}) });

test.each(['Tool', 'a/b', '1a', 'a-b', 'a'.repeat(41)])('the name %s is refused', (name) => {
  expect(() => toolWith({}, name)).toThrow(/does not match/);
});

test.each([
  ['a union', z.union([z.string(), z.number()])],
  ['a nullable type', z.string().nullable()],
  ['an array without items', z.array(z.unknown())],
  ['a nested union', z.object({ inner: z.string().nullable() })],
])('%s is refused', (_, schema) => {
  expect(() => inputSchemaOf(toolWith({ value: schema }))).toThrow(/tool\.value.* needs one plain type/);
});

test('bounds and defaults are said in words', () => {
  const shape = {
    count: z.int().min(1).max(5).default(2).describe('How many'),
    any: z.int(),
    names: z.array(z.string()).max(3).optional(),
  };
  expect(inputSchemaOf(toolWith(shape))).toEqual({
    type: 'object',
    properties: {
      count: { type: 'integer', default: 2, description: 'How many (1 to 5; default 2)' },
      any: { type: 'integer' },
      names: { type: 'array', items: { type: 'string' }, description: '(at most 3 items)' },
    },
    required: ['any'],
  });
});
