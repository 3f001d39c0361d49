import type { Command } from './command.ts';

export const SHELL = '/bin/sh';

/** One shell word that stands for exactly `text`. */
function shellWord(text: string): string {
  return /^[\w@%+,./:-][\w@%+,./:=-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The command as a person would type it. */
export function commandLine(argv: readonly string[]): string {
  return argv.map(shellWord).join(' ');
}

/**
 * What a waiting shell reads in order to become the command. The braces make the shell read all of
 * it before it acts, so a script cut short by our death runs nothing.
 */
export function launchScript({ argv, cwd, env = {}, inputFile = '/dev/null' }: Command): string {
  const exports = Object.entries(env).map(([name, value]) => `export ${shellWord(`${name}=${value}`)};`);
  const enter = `cd -P ${shellWord(cwd)} || exit 126; unset OLDPWD;`;
  return `{ ${enter} ${exports.join(' ')} exec ${commandLine(argv)} <${shellWord(inputFile)}; }\n`;
}
