import * as z from 'zod';
import { ValidationError } from './errors.ts';

const JSON_LIMIT = 10_000;
const JSON_DEPTH = 32;

/** PostgreSQL cannot store NUL, and UTF-8 cannot hold half a surrogate pair. */
export const UNSTORABLE = /[\0\p{Cs}]/gu;

const fits = (value: string, most: number): boolean =>
  value.length <= most || (value.length <= 2 * most && [...value].length <= most);

/** Text of at most `most` code points. */
export const text = (most: number): z.ZodString =>
  z
    .string()
    .refine((value) => fits(value, most), { error: `must have at most ${most} characters`, abort: true })
    .refine((value) => value.search(UNSTORABLE) === -1, 'must not hold NUL or half a surrogate pair');

export const filledText = (most: number): z.ZodString =>
  text(most).refine((value) => value !== '', 'must not be empty');

/** Zod checks every item before the length, so a list is first cut to one item too many. */
export const list = <Item extends z.ZodType>(items: z.ZodArray<Item>, most: number): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => (Array.isArray(value) ? value.slice(0, most + 1) : value), items.max(most));

export const name = z.string().regex(/^[\w-]{1,50}$/, 'must be 1 to 50 ASCII letters, digits, hyphens or underscores');

/** Ids look like numbers, so models sometimes send them as such. */
export const messageId = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), filledText(100));

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value === 'bigint') return false;
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function isObjectWithin(value: unknown, chars: number, depth: number): boolean {
  if (!isObject(value) || !isShallow(value, depth)) return false;
  // A Date, for one, is an object whose JSON is not.
  const json = String(JSON.stringify(value));
  return json.startsWith('{') && json.length <= chars;
}

/** Passed through as it is: `z.record` would drop a key named `__proto__`. */
export const metadata = z
  .unknown()
  .refine(
    (value) => isObjectWithin(value, JSON_LIMIT, JSON_DEPTH),
    `must be a JSON object of at most ${JSON_LIMIT} characters and ${JSON_DEPTH} levels`,
  )
  .meta({ type: 'object' }) as z.ZodType<Record<string, unknown>>;

export const profile = z.strictObject({
  role: text(50).optional(),
  description: text(200).optional(),
  capabilities: list(z.array(text(50)), 20).optional(),
  metadata: metadata.optional(),
});

export function describeIssue({ issues: [issue] }: z.ZodError, label?: string): string {
  const path = [...(label ? [label] : []), ...(issue?.path ?? [])].join('.');
  return `${path ? `"${path}": ` : ''}${issue?.message.replace(/^Invalid input: /, '')}.`;
}

export function check<Value>(schema: z.ZodType<Value>, value: unknown, label?: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new ValidationError(describeIssue(parsed.error, label));
}
