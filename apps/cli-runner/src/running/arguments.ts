import { type Arguments, argumentSchema, isValidTimeout, type Leaf, MAX_TIMEOUT_SECONDS } from '@troika-mcp/core/mtdf';
import { ValidationError } from '@troika-mcp/core/validation';
import * as z from 'zod';

/** A setting comes from the call, else the definition, else the server. */
export function timeoutFor(leaf: Leaf, args: Arguments, serverSeconds: number): number {
  const seconds = args.timeout_seconds ?? leaf.timeoutSeconds ?? serverSeconds;
  if (isValidTimeout(seconds)) return seconds as number;
  throw new ValidationError(`"timeout_seconds" must be from 0 (none) to ${MAX_TIMEOUT_SECONDS}.`);
}

const inputs = new WeakMap<Leaf, z.ZodObject>();

/** Built at a tool's first call, since most tools are listed and never called. */
export function inputOf(leaf: Leaf): z.ZodObject {
  const input = inputs.get(leaf) ?? (z.fromJSONSchema(argumentSchema(leaf, 0)) as z.ZodObject);
  inputs.set(leaf, input);
  return input;
}
