import { type Arguments, argumentSchema, isValidTimeout, type Leaf, MAX_TIMEOUT_SECONDS } from '@troika-mcp/core/mtdf';
import { ValidationError } from '@troika-mcp/core/validation';
import * as z from 'zod';

/** A setting comes from the call, else the definition, else the server. */
export function timeoutFor(leaf: Leaf, args: Arguments, serverSeconds: number): number {
  const seconds = args.timeout_seconds ?? leaf.timeoutSeconds ?? serverSeconds;
  if (isValidTimeout(seconds)) return seconds as number;
  throw new ValidationError(`"timeout_seconds" must be from 0 (none) to ${MAX_TIMEOUT_SECONDS}.`);
}

type JsonSchema = z.core.JSONSchema.JSONSchema;

const MOST_ITEMS = 10_000;

/** `.max` would check every item first, and hold a fault for each. */
const notTooLong = (): z.ZodType =>
  z.custom((value) => !Array.isArray(value) || value.length <= MOST_ITEMS, `has more than ${MOST_ITEMS} items`);

const SCALARS: Record<string, () => z.ZodType> = {
  string: z.string,
  boolean: z.boolean,
  integer: z.int,
  number: z.number,
};

// `z.fromJSONSchema` does this too, but brings all of zod into the bundle and slows every start.
function validatorOf({ type, enum: choices, items, minItems = 0 }: JsonSchema): z.ZodType {
  if (items) return notTooLong().pipe(z.array(validatorOf(items as JsonSchema)).min(minItems));
  return choices ? z.literal(choices) : (SCALARS[type as string] ?? z.never)();
}

function validatorOfObject({ properties = {}, required = [] }: JsonSchema): z.ZodObject {
  const fields = Object.entries(properties as Record<string, JsonSchema>).map(([name, property]) => {
    const value = validatorOf(property);
    if (property.default !== undefined) return [name, value.default(property.default)];
    return [name, required.includes(name) ? value : value.optional()];
  });
  return z.object(Object.fromEntries(fields));
}

const inputs = new WeakMap<Leaf, z.ZodObject>();

/** Built at a tool's first call, since most tools are listed and never called. */
export function inputOf(leaf: Leaf): z.ZodObject {
  const input = inputs.get(leaf) ?? validatorOfObject(argumentSchema(leaf, 0));
  inputs.set(leaf, input);
  return input;
}
