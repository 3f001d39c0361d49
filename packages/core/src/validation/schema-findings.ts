import * as z from 'zod';
import { clip } from './limits.ts';
import { suggestName } from './nearest.ts';

/** What is wrong with the value at `path`, and what to do about it. */
export interface Finding {
  path: (string | number)[];
  cause: string;
  suggestion: string;
}

const TYPE_ADVICE: Record<string, string> = {
  string: 'Put the text in double quotes.',
  boolean: 'Write true or false, without quotes.',
  number: 'Write a number, without quotes.',
  int: 'Write a whole number.',
  array: 'Write a list in [ ].',
};

function unwrapped(schema: z.core.$ZodType | undefined): z.core.$ZodType | undefined {
  const definition = schema?._zod.def as { innerType?: z.core.$ZodType; in?: z.core.$ZodType } | undefined;
  const inner = definition?.innerType ?? definition?.in;
  return inner ? unwrapped(inner) : schema;
}

function keysAt(root: z.core.$ZodType, path: Finding['path']): string[] {
  let schema = unwrapped(root);
  for (const step of path) {
    if (schema instanceof z.ZodObject) schema = unwrapped(schema.shape[step]);
    else if (schema instanceof z.ZodArray) schema = unwrapped(schema.element);
    else if (schema instanceof z.ZodRecord) schema = unwrapped(schema.valueType);
  }
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

function explain(root: z.ZodType, issue: z.core.$ZodIssue): Finding[] {
  const path = issue.path as Finding['path'];
  const key = path.findLast((step) => typeof step === 'string');
  const subject = key === undefined ? 'The file' : key === path.at(-1) ? `"${key}"` : `An item of "${key}"`;
  const finding = (cause: string, suggestion: string): Finding[] => [{ path, cause, suggestion }];

  if (issue.code === 'unrecognized_keys') {
    return issue.keys.slice(0, 20).map((unknown) => ({
      path: [...path, unknown],
      cause: `Unknown key "${clip(unknown, 80)}".`,
      suggestion: suggestName(unknown, keysAt(root, path)),
    }));
  }
  if (issue.input === undefined && issue.code !== 'custom') return finding(`${subject} is missing.`, 'Add it here.');
  const given = clip(JSON.stringify(issue.input) ?? '', 60);
  if (issue.code === 'invalid_value') {
    return finding(`${subject} cannot be ${given}.`, suggestName(String(issue.input), issue.values.map(String)));
  }
  if (issue.code === 'invalid_type') {
    return finding(`${subject} cannot be ${given}.`, TYPE_ADVICE[issue.expected] ?? 'Write an object in { }.');
  }
  const message = issue.code === 'invalid_key' ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  return finding(`${subject} is not valid.`, message.replace(/\.?$/, '.'));
}

/** The error must come from a parse with `reportInput`. */
export function findingsOf(schema: z.ZodType, error: z.ZodError): Finding[] {
  return error.issues.slice(0, 20).flatMap((issue) => explain(schema, issue));
}
