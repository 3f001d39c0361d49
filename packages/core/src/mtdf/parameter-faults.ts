import { isValidTimeout, valueType } from './argument-schema.ts';
import { compilePattern } from './pattern.ts';
import type { Parameter } from './schema.ts';

/** Notes a fault at a key of the object in hand. */
export type Report = (key: string, cause: string, suggestion: string) => void;

function fitsType(parameter: Parameter, value: unknown): boolean {
  const type = valueType(parameter);
  return type === 'integer' ? Number.isInteger(value) : typeof value === type;
}

function fitsAsDefault(parameter: Parameter, value: unknown): boolean {
  if (parameter.name === 'timeout_seconds') return isValidTimeout(value);
  if (parameter.name === 'working_directory') return typeof value === 'string';
  const fits = (item: unknown): boolean =>
    fitsType(parameter, item) && parameter.enum?.includes(item as string) !== false;
  return Array.isArray(value) === (parameter.type === 'array') && [value].flat().every(fits);
}

/** The fields of a parameter that contradict each other, or the parameters declared before it. */
export function parameterFaults(
  parameter: Parameter,
  isOption: boolean,
  earlier: { names: ReadonlySet<string>; hasInput: boolean },
  report: Report,
): void {
  const { name, type, format, file_arg, file_flag, stdin, pattern } = parameter;
  if (earlier.names.has(name))
    report('name', `"${name}" is declared twice.`, 'Rename one, and keep its flag with "flag".');
  if (parameter.enum?.some((value) => !fitsType(parameter, value))) {
    report('enum', `A choice for "${name}" is not of its type.`, 'Change the choice or the type.');
  }
  if (parameter.default !== undefined && !fitsAsDefault(parameter, parameter.default)) {
    report('default', `The default of "${name}" is not a value that it takes.`, 'Match its type and its choices.');
  }
  if (valueType(parameter) !== 'string') {
    if (format) report('format', `"${name}" is a path, but not text.`, 'Make its type string or array.');
    if (pattern) report('pattern', `"${name}" has a pattern, but is not text.`, 'Make its type string or array.');
  }
  if (pattern && !compilePattern(pattern.regex)) {
    const cause = `The pattern of "${name}" is no regular expression.`;
    report('pattern', cause, 'It is read by JavaScript, with the u flag.');
  }
  if (file_arg && isOption && !file_flag) report('file_arg', `"${name}" has no flag for its file.`, 'Add "file_flag".');
  if (stdin && type !== 'string') report('stdin', `"${name}" is the input, but not a string.`, 'Make its type string.');
  if (stdin && earlier.hasInput) report('stdin', 'A command has only one input.', 'Keep "stdin" on one parameter.');
}
