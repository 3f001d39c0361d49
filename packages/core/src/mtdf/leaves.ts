import { basename } from 'node:path';
import type { Definition, Parameter, Step, Subcommand } from './schema.ts';
import { toolName } from './tool-name.ts';

/** Every tool takes these, and they never reach the command line. */
export const COMMON_ARGUMENTS = ['working_directory', 'timeout_seconds'];

const FREE_ARGS: Parameter = { name: 'args', type: 'array', description: 'The words after the command, one an item' };

export interface Probe {
  argv: string[];
  folder: string | undefined;
  successCodes: number[];
  installInstructions: string | undefined;
}

/** One runnable end of a definition, with all that it inherits. */
export interface Leaf {
  name: string;
  description: string;
  definition: Definition;
  /** Where it stands in its file. */
  location: (string | number)[];
  /** The program and the fixed words. */
  words: string[];
  options: Parameter[];
  positionals: Parameter[];
  /** Free words that come last, and may be flags. */
  args: Parameter | undefined;
  positionalsFirst: boolean;
  endOfOptions: boolean;
  defaultFolder: string | undefined;
  synchronous: boolean | undefined;
  timeoutSeconds: number | undefined;
  guidanceKey: string | undefined;
  hint: string | undefined;
  readOnly: boolean;
  /** Undefined if the definition does not say. */
  destructive: boolean | undefined;
  optIn: boolean;
  everyday: boolean;
  probes: Probe[];
  installInstructions: string | undefined;
  sequence: Step[] | undefined;
  stepDelayMs: number;
}

const splitWords = (command: string): string[] => command.split(/\s+/).filter(Boolean);

/** The nearest level's value. */
function inherited<Level, Key extends keyof Level>(levels: Level[], key: Key): Level[Key] | undefined {
  let depth = levels.length - 1;
  while (depth > 0 && levels[depth]?.[key] === undefined) depth--;
  return levels[depth]?.[key];
}

function wordsOf({ name, words }: Subcommand): string[] {
  return words ?? (name === 'default' ? [] : name.split(/[_ ]/).filter(Boolean));
}

/** Follows two habits of Ahma's files: `cargo_clippy` implies `clippy`, and `/bin/sh` is a mere list of programs. */
function commandWords(definition: Definition, chain: Subcommand[]): string[] {
  const command = splitWords(definition.command);
  const words = chain.flatMap(wordsOf);
  const [first] = chain;
  if (!first || first.words || command.length > 1) return [...command, ...words];
  if (definition.command === '/bin/sh' && /^\w/.test(words[0] ?? '')) return words;
  const prefix = `${basename(definition.command)}_`;
  const isImplied =
    definition.subcommand?.length === 1 && first.name === 'default' && definition.name.startsWith(prefix);
  return [...command, ...(isImplied ? [definition.name.slice(prefix.length).replaceAll('_', '-')] : []), ...words];
}

function hintFor({ hints }: Definition, chain: Subcommand[]): string | undefined {
  if (!hints) return undefined;
  const known = new Map(
    Object.entries(hints).flatMap(([key, hint]) => (typeof hint === 'string' ? [[key, hint]] : Object.entries(hint))),
  );
  const name = chain.map((level) => level.name).join('_');
  const keys = [name, ...name.split(/_|(?=[A-Z])/).map((word) => word.toLowerCase()), 'default'];
  return keys.map((key) => known.get(key)).find(Boolean);
}

function probesOf(definition: Definition, chain: Subcommand[]): Probe[] {
  const levels = [definition, ...chain];
  return levels.flatMap(({ availability_check: check }, depth) => {
    if (!check) return [];
    const words = check.skip_subcommand_args ? [] : chain.slice(0, depth).flatMap(wordsOf);
    return {
      argv: [...splitWords(check.command ?? definition.command), ...words, ...(check.args ?? [])],
      folder: check.working_directory,
      successCodes: check.success_exit_codes ?? [0],
      installInstructions: inherited(levels.slice(0, depth + 1), 'install_instructions'),
    };
  });
}

function leafOf(definition: Definition, chain: Subcommand[], location: Leaf['location']): Leaf {
  const levels = [definition, ...chain];
  const own = chain.at(-1) ?? definition;
  // A parent's parameters serve its children too, unless a child declares the same name.
  const declared = new Map(
    chain
      .flatMap((level) => [...(level.options ?? []), ...(level.positional_args ?? [])])
      .map((each) => [each.name, each]),
  );
  const freeArgs = chain.length === 0 && !own.sequence ? FREE_ARGS : declared.get('args');
  const args = freeArgs?.type === 'array' ? freeArgs : undefined;
  const isOrdinary = (each: Parameter): boolean =>
    declared.get(each.name) === each && each !== args && !COMMON_ARGUMENTS.includes(each.name);
  const timeoutDefault = declared.get('timeout_seconds')?.default as number | undefined;
  const destructive = inherited(chain, 'destructive');
  const readOnly = !destructive && (inherited(chain, 'read_only') ?? false);
  return {
    name: toolName(
      definition.name,
      chain.map((level) => level.name),
    ),
    description: own.description || definition.description,
    definition,
    location,
    words: commandWords(definition, chain),
    options: chain.flatMap((level) => level.options ?? []).filter(isOrdinary),
    positionals: chain.flatMap((level) => level.positional_args ?? []).filter(isOrdinary),
    args,
    positionalsFirst: inherited(chain, 'positional_args_first') ?? false,
    endOfOptions: inherited(chain, 'end_of_options') ?? false,
    defaultFolder: declared.get('working_directory')?.default as string | undefined,
    synchronous: levels
      .map((level) => level.synchronous ?? level.force_synchronous)
      .findLast((mode) => mode !== undefined),
    timeoutSeconds: timeoutDefault ?? inherited(levels, 'timeout_seconds'),
    guidanceKey: inherited(levels, 'guidance_key'),
    hint: hintFor(definition, chain),
    readOnly,
    destructive: readOnly ? false : destructive,
    optIn: inherited(levels, 'opt_in') ?? false,
    everyday: chain.at(-1)?.everyday ?? false,
    probes: probesOf(definition, chain),
    installInstructions: inherited(levels, 'install_instructions'),
    sequence: own.sequence,
    stepDelayMs: inherited(levels, 'step_delay_ms') ?? 0,
  };
}

/** The enabled leaves, in the order of the file. */
export function leavesOf(definition: Definition): Leaf[] {
  const descend = (chain: Subcommand[], location: Leaf['location']): Leaf[] => {
    const { enabled, sequence, subcommand: children = [] } = chain.at(-1) ?? definition;
    if (enabled === false) return [];
    const below = children.flatMap((child, index) => descend([...chain, child], [...location, 'subcommand', index]));
    return sequence || children.length === 0 ? [leafOf(definition, chain, location), ...below] : below;
  };
  return descend([], []);
}

export function parametersOf({ options, positionals, args }: Leaf): Parameter[] {
  return [...options, ...positionals, ...(args ? [args] : [])];
}
