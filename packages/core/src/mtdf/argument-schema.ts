import type * as z from 'zod';
import { type Leaf, parametersOf } from './leaves.ts';
import { MAX_TIMEOUT_SECONDS, type Parameter } from './schema.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;
export type ValueType = 'string' | 'boolean' | 'integer' | 'number';

/** The type of the value or, for an array, of each item. */
export function valueType({ type, items }: Parameter): ValueType {
  const named = type === 'array' ? (items?.type ?? 'string') : type;
  return named === 'bool' ? 'boolean' : named === 'int' ? 'integer' : named;
}

function propertyOf(parameter: Parameter): JsonSchema {
  const value: JsonSchema = { type: valueType(parameter), ...(parameter.enum && { enum: parameter.enum }) };
  return {
    ...(parameter.type === 'array' ? { type: 'array', items: value } : value),
    ...(parameter.type === 'array' && parameter.required && { minItems: 1 }),
    ...(parameter.description && { description: parameter.description }),
    ...(parameter.default !== undefined && { default: parameter.default }),
  };
}

/** The arguments of a leaf's tool, as JSON Schema. The common two are terse, since every tool repeats them. */
export function argumentSchema(leaf: Leaf, timeoutSeconds: number): JsonSchema {
  const parameters = parametersOf(leaf);
  return {
    type: 'object',
    properties: {
      ...Object.fromEntries(parameters.map((parameter) => [parameter.name, propertyOf(parameter)])),
      working_directory: { type: 'string' },
      timeout_seconds: { type: 'integer', description: `Default ${timeoutSeconds}; 0: none` },
    },
    required: parameters.filter((each) => each.required && each.default === undefined).map((each) => each.name),
  };
}

export function isValidTimeout(seconds: unknown): boolean {
  return Number.isInteger(seconds) && (seconds as number) >= 0 && (seconds as number) <= MAX_TIMEOUT_SECONDS;
}
