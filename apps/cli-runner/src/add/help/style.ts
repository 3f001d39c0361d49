import type { Line } from './lines.ts';

/** Libraries that answer `--help` themselves, before any code of a subcommand runs, and a line that each prints. */
const SIGNATURES = {
  argparse: /^-h, --help +show this help message and exit/i,
  clap: /^(?:-h, --help +Prints? help(?: information)?(?: \(.*)?|Print help \(see .*|help +Prints? this message or the help .*)$|\[env: \w+=|\[possible values: /,
  click: /--help +Show this message and exit/,
  cobra: /^(?:(?:-h, )?--help +(?:Show )?help for |Use ".*\[command\] --help" for more)/,
  commander: /^-h, --help +(?:display help for command|output usage information)/,
  yargs: /--help +Show help +\[boolean\]/,
};

export type Library = keyof typeof SIGNATURES;

export function libraryOf(lines: Line[]): Library | undefined {
  const libraries = Object.keys(SIGNATURES) as Library[];
  return libraries.find((library) => lines.some(({ text }) => SIGNATURES[library].test(text)));
}

/** How to ask for a subcommand's help: `PROGRAM help WORD`, `PROGRAM WORD --help` or `PROGRAM WORD -h`. */
export type HelpRequest = 'help' | '--help' | '-h';

const SOME_COMMAND = String.raw`(?:[<[{](?:sub)?(?:command|cmd)(?:[ _-]name)?[>\]}]|(?:SUB)?COMMAND)`;
const OFFERS: [HelpRequest, RegExp][] = [
  ['--help', new RegExp(`${SOME_COMMAND} --help`)],
  ['-h', new RegExp(`${SOME_COMMAND} -h\\b`)],
  ['help', new RegExp(`\\S help ${SOME_COMMAND}`)],
];

/** The library's way, or else the one that the help itself tells its reader to use. */
export function safeRequest(lines: Line[], library: Library | undefined): HelpRequest | undefined {
  if (library === undefined) return OFFERS.find(([, offer]) => lines.some(({ text }) => offer.test(text)))?.[0];
  // A cobra subcommand may pass its flags on to another program, so `help WORD` is safer. But a program
  // that also runs without a subcommand may take those words for its input.
  const hasHelpCommand = lines.some(({ text }) => /^help +Help about any command/.test(text));
  const runsByItself = lines.some(({ text, section }) => section === 'usage' && text.includes('[flags]'));
  return library === 'cobra' && hasHelpCommand && !runsByItself ? 'help' : '--help';
}
