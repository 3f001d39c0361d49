import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { clip, ValidationError } from '../validation/index.ts';
import { valueType } from './argument-schema.ts';
import { type Leaf, parametersOf } from './leaves.ts';
import { checkFreeWord, checkPath, isPath, type Place } from './path-rules.ts';
import { checkPattern } from './pattern.ts';
import type { Parameter } from './schema.ts';

const FILE_ARG_BYTES = 8 * 1024;
/** Linux refuses a longer word, and other systems a command line not much longer. */
const WORD_BYTES = 128 * 1024 - 1;
/** Linux allows 2 MiB, which also has to hold the flags, a pointer to each word, and the environment. */
const LINE_BYTES = 1_500_000;

export type Arguments = Readonly<Record<string, unknown>>;
type Value = string | number | boolean;

/** What to run. `files` must be written first: each path is named in `argv` or is `inputFile`. */
export interface Invocation {
  argv: string[];
  cwd: string;
  inputFile: string | undefined;
  files: Map<string, string>;
}

interface Context extends Place {
  args: Arguments;
  /** The size of the values that are on the command line so far. */
  lineBytes: number;
  /** Plans a temporary file and returns its path. */
  fileWith(content: string): string;
}

function flagOf(parameter: Parameter): string {
  const { flag, name, alias } = parameter;
  if (flag !== undefined) return flag;
  if (name.startsWith('-')) return name;
  if (valueType(parameter) === 'boolean' && alias?.length === 1) return `-${alias}`;
  return name.length === 1 ? `-${name}` : `--${name}`;
}

function valuesOf({ name }: Parameter, args: Arguments): Value[] {
  return Object.hasOwn(args, name) && args[name] !== undefined ? ([args[name]].flat() as Value[]) : [];
}

/** The words for a value that travels in a file, if this one does. */
function viaFile({ file_arg, file_flag }: Parameter, text: string, context: Context): string[] | undefined {
  if (!file_arg || !(text.includes('\n') || Buffer.byteLength(text) > FILE_ARG_BYTES)) return undefined;
  return [...(file_flag === undefined ? [] : [file_flag]), context.fileWith(text)];
}

function checkedWord(parameter: Parameter, text: string, context: Context): string {
  const { name } = parameter;
  if (text.includes('\0')) throw new ValidationError(`"${name}" holds a NUL character, which no command can be given.`);
  const bytes = Buffer.byteLength(text);
  if (bytes > WORD_BYTES) {
    throw new ValidationError(`"${name}" is longer than the ${WORD_BYTES} bytes that a command can be given.`);
  }
  context.lineBytes += bytes;
  if (context.lineBytes > LINE_BYTES) {
    throw new ValidationError(`"${name}" takes the command line past ${LINE_BYTES} bytes.`, 'Split the call.');
  }
  if (isPath(parameter, text, context)) checkPath(name, text, context);
  return text;
}

function optionWords(option: Parameter, value: Value, context: Context): string[] {
  const flag = flagOf(option);
  if (typeof value === 'boolean') return value ? [flag] : [];
  const text = String(value);
  const inFile = viaFile(option, text, context);
  if (inFile) return inFile;
  checkedWord(option, text, context);
  // `-j4`: a one-letter flag would take the "=" as part of its value.
  if (flag.length === 2) return option.join && text !== '' ? [flag + text] : [flag, text];
  return option.join || (flag.startsWith('--') && text.startsWith('-')) ? [`${flag}=${text}`] : [flag, text];
}

function positionalWords(positional: Parameter, value: Value, isAfterDashes: boolean, context: Context): string[] {
  const text = String(value);
  const inFile = viaFile(positional, text, context);
  if (inFile) return inFile;
  checkedWord(positional, text, context);
  if (typeof value !== 'string' || !text.startsWith('-') || isAfterDashes) return [text];
  if (isPath(positional, text, context)) return [`./${text}`];
  throw new ValidationError(
    `"${positional.name}" cannot start with "-": the command would read "${clip(text, 60)}" as an option.`,
  );
}

/** The positionals, and the free words that end the line. */
function operands(leaf: Leaf, context: Context): { positionals: string[]; free: string[] } {
  let isAfterDashes = false;
  const wordsFor = (
    parameter: Parameter | undefined,
    convert: (each: Parameter, value: Value) => string[],
  ): string[] => {
    const values = parameter && !parameter.stdin ? valuesOf(parameter, context.args) : [];
    if (!parameter || values.length === 0) return [];
    const lead = [...(leaf.endOfOptions && !isAfterDashes ? ['--'] : []), ...(parameter.flag ? [parameter.flag] : [])];
    isAfterDashes ||= lead.includes('--');
    return [...new Set(lead), ...values.flatMap((value) => convert(parameter, value))];
  };
  return {
    positionals: leaf.positionals.flatMap((positional) =>
      wordsFor(positional, (each, value) => positionalWords(each, value, isAfterDashes, context)),
    ),
    free: wordsFor(leaf.args, (each, value) => {
      checkFreeWord(each.name, checkedWord(each, String(value), context), context);
      return [String(value)];
    }),
  };
}

/** `words` with the project's own copy of the leaf's program, if the definition prefers one that exists. */
export function withPreferredProgram(leaf: Leaf, words: string[], { cwd, workspace }: Place): string[] {
  const { prefer } = leaf.definition;
  if (!prefer || words[0] !== leaf.words[0]) return words;
  const candidates = [cwd, workspace].flatMap((folder) => prefer.map((path) => resolve(folder, path)));
  const program = candidates.find((path) => existsSync(path));
  return program === undefined ? words : words.with(0, program);
}

export function workingFolder(leaf: Leaf, args: Arguments, workspace: string): string {
  const folder = (args.working_directory as string | undefined) ?? leaf.defaultFolder;
  return folder === undefined ? workspace : checkPath('working_directory', folder, { workspace, cwd: workspace });
}

/** Maps validated arguments to a command line. It writes nothing; `newFilePath` names the files that it plans. */
export function invocationOf(leaf: Leaf, args: Arguments, workspace: string, newFilePath: () => string): Invocation {
  const cwd = workingFolder(leaf, args, workspace);
  for (const parameter of parametersOf(leaf)) if (parameter.pattern) checkPattern(parameter, valuesOf(parameter, args));
  const files = new Map<string, string>();
  const fileWith = (content: string): string => {
    const path = newFilePath();
    files.set(path, content);
    return path;
  };
  const context: Context = { workspace, cwd, args, lineBytes: 0, fileWith };

  const options = leaf.options
    .filter((option) => !option.stdin)
    .flatMap((option) => valuesOf(option, args).flatMap((value) => optionWords(option, value, context)));
  const { positionals, free } = operands(leaf, context);
  const middle = leaf.positionalsFirst ? [...positionals, ...options] : [...options, ...positionals];
  const [input] = parametersOf(leaf).flatMap((parameter) => (parameter.stdin ? valuesOf(parameter, args) : []));
  const inputFile = input === undefined ? undefined : fileWith(String(input));
  return { argv: [...withPreferredProgram(leaf, leaf.words, context), ...middle, ...free], cwd, inputFile, files };
}
