import type { Finding } from '../validation/index.ts';
import { isValidTimeout, valueType } from './argument-schema.ts';
import { compilePattern } from './pattern.ts';
import type { Definition, Parameter, Subcommand } from './schema.ts';
import { snakeCase } from './tool-name.ts';

type Path = Finding['path'];
/** Whether the rule is broken, the key to point at, the cause and the suggestion. */
type Rule = [isBroken: unknown, key: string, cause: string, suggestion: string];

function broken(path: Path, rules: Rule[]): Finding[] {
  return rules
    .filter(([isBroken]) => isBroken)
    .map(([, key, cause, suggestion]) => ({ path: [...path, key], cause, suggestion }));
}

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

function parameterRules(parameter: Parameter, isOption: boolean, earlier: ReadonlyMap<string, Parameter>): Rule[] {
  const { name, type, file_arg, file_flag, stdin, pattern } = parameter;
  const isText = valueType(parameter) === 'string';
  const hasEarlierInput = stdin && [...earlier.values()].some((other) => other.stdin);
  return [
    [earlier.has(name), 'name', `"${name}" is declared twice.`, 'Rename one, and keep its flag with "flag".'],
    [
      parameter.enum?.some((value) => !fitsType(parameter, value)),
      'enum',
      `A choice for "${name}" is not of its type.`,
      'Change the choice or the type.',
    ],
    [
      parameter.default !== undefined && !fitsAsDefault(parameter, parameter.default),
      'default',
      `The default of "${name}" is not a value that it takes.`,
      'Match its type and its choices.',
    ],
    [parameter.format && !isText, 'format', `"${name}" is a path, but not text.`, 'Make its type string or array.'],
    [file_arg && isOption && !file_flag, 'file_arg', `"${name}" has no flag for its file.`, 'Add "file_flag".'],
    [stdin && type !== 'string', 'stdin', `"${name}" is the input, but not a string.`, 'Make its type string.'],
    [pattern && !isText, 'pattern', `"${name}" has a pattern, but is not text.`, 'Make its type string or array.'],
    [
      pattern && !compilePattern(pattern.regex),
      'pattern',
      `The pattern of "${name}" is no regular expression.`,
      'It is read by JavaScript, with the u flag.',
    ],
    [hasEarlierInput, 'stdin', 'A command has only one input.', 'Keep "stdin" on one parameter.'],
  ];
}

function levelRules({ name, synchronous, force_synchronous: forced }: Definition | Subcommand): Rule[] {
  const disagree = synchronous !== undefined && forced !== undefined && synchronous !== forced;
  return [
    [
      snakeCase(name) === '',
      'name',
      `No tool name can be made of "${name}".`,
      'Use Latin letters or digits; "words" may hold any text.',
    ],
    [disagree, 'force_synchronous', '"force_synchronous" contradicts "synchronous".', 'Keep one of them.'],
  ];
}

function inSubcommand(subcommand: Subcommand, path: Path): Finding[] {
  const findings = broken(path, [
    ...levelRules(subcommand),
    [
      subcommand.read_only && subcommand.destructive,
      'destructive',
      'It cannot be both read-only and destructive.',
      'Keep one.',
    ],
    [
      subcommand.end_of_options && subcommand.positional_args_first,
      'end_of_options',
      'The options would follow "--" and be read as positionals.',
      'Remove "end_of_options" or "positional_args_first".',
    ],
  ]);
  const earlier = new Map<string, Parameter>();
  for (const list of ['options', 'positional_args'] as const) {
    for (const [index, parameter] of (subcommand[list] ?? []).entries()) {
      findings.push(...broken([...path, list, index], parameterRules(parameter, list === 'options', earlier)));
      earlier.set(parameter.name, parameter);
    }
  }
  return [...findings, ...inChildren(subcommand, path)];
}

function inChildren({ subcommand = [] }: Definition | Subcommand, path: Path): Finding[] {
  return subcommand.flatMap((child, index) => inSubcommand(child, [...path, 'subcommand', index]));
}

/** What is wrong with a definition whose every field is valid by itself. */
export function contradictionsIn(definition: Definition): Finding[] {
  return [...broken([], levelRules(definition)), ...inChildren(definition, [])];
}
