import { resolve } from 'node:path';
import type { Command } from 'commander';

/** Each flag with all its words, in the order of the command line. */
export type ServerFlags = Map<string, string[]>;

/** The server's own flags on this command line, but for `--root`, which says where the project is. */
export function givenFlags(program: Command, keepPathsRelative: boolean): ServerFlags {
  const flags: ServerFlags = new Map();
  for (const option of program.options) {
    const { long } = option;
    if (!long || long === '--root' || program.getOptionValueSource(option.attributeName()) !== 'cli') continue;
    const isPath = /<(folder|file)>/.test(option.flags) && !keepPathsRelative;
    const wordsFor = (value: unknown): string[] =>
      typeof value === 'boolean' ? [long] : [long, isPath ? resolve(String(value)) : String(value)];
    flags.set(long, [program.getOptionValue(option.attributeName())].flat().flatMap(wordsFor));
  }
  return flags;
}

/** Splits a configured command into the words that start the server and the server's flags. */
export function splitCommand(words: string[], known: string[]): { launcher: string[]; flags: ServerFlags } {
  const launcher: string[] = [];
  const flags: ServerFlags = new Map();
  let group = launcher;
  for (const word of words) {
    const flag = word.split('=', 1).join('');
    if (known.includes(flag) || (group !== launcher && flag.startsWith('--'))) {
      group = flags.get(flag) ?? [];
      flags.set(flag, group);
    }
    group.push(word);
  }
  return { launcher, flags };
}
