import { Command, InvalidArgumentError } from 'commander';
import { addInitCommand, answerHooks } from '../clients/index.ts';
import { errnoOf, findWorkspace, ValidationError } from '../validation/index.ts';
import { argumentNamed, argumentsFromWords } from './flag-arguments.ts';
import { listingOf } from './input-schema.ts';
import { errorReply, findTool } from './invoke.ts';
import { type CommonFlags, serve } from './serve.ts';
import type { Host, ServerDefinition } from './service.ts';
import { callFromTerminal, printReply, withService } from './terminal-call.ts';
import type { Tool } from './tool.ts';
import { toolHelp, toolList, toolReference } from './tool-help.ts';

/** A commander parser for a flag that takes a whole number. */
export function wholeNumber(least: number, most: number): (word: string) => number {
  return (word) => {
    if (/^\d+$/.test(word) && Number(word) >= least && Number(word) <= most) return Number(word);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

/** The server takes its flags from anywhere on the line, which must not rob the tool of one unnoticed. */
function refuseSharedFlags(program: Command, tool: Tool): void {
  const words = process.argv.slice(process.argv.indexOf(tool.name, 2) + 1);
  for (const word of words.includes('--') ? words.slice(0, words.indexOf('--')) : words) {
    const flag = word.split('=', 1).join('');
    if (!program.options.some((option) => option.long === flag) || !argumentNamed(tool, flag)) continue;
    throw new ValidationError(
      `Both ${program.name()} and ${tool.name} have a flag ${flag}.`,
      `Put it before "call" for ${program.name()}, or after "--" for ${tool.name}.`,
    );
  }
}

function addToolCommands<Flags>(program: Command, definition: ServerDefinition<Flags>, host: () => Host<Flags>): void {
  program
    .command('list')
    .description('list the tools')
    .option('--json', 'as a client sees them')
    .option('--markdown', 'as a reference page')
    .action((format: { json?: true; markdown?: true }) =>
      withService(definition, host(), ({ tools, listed = tools }) => {
        if (format.json) console.log(JSON.stringify(listed.map(listingOf), null, 2));
        else console.log(format.markdown ? toolReference(definition.name, tools) : toolList(tools));
      }),
    );

  program
    .command('call')
    .description('call one tool and wait for its result; "call TOOL --help" shows its arguments')
    .argument('<tool>')
    .argument('[arguments...]', '--name value, or one JSON object')
    .allowUnknownOption()
    .helpOption(false)
    .action(async (name: string, words: string[], _flags: unknown, command: Command) => {
      if (name === '--help' || name === '-h') command.help();
      if (words[0] === '--help') {
        return withService(definition, host(), ({ tools }) => console.log(toolHelp(findTool(tools, name))));
      }
      const reply = await callFromTerminal(definition, host(), name, ({ tools }) => {
        const tool = findTool(tools, name);
        refuseSharedFlags(program, tool);
        return argumentsFromWords(tool, words);
      });
      return printReply(reply);
    });
}

function reportLostOutput(error: Error): void {
  // A reader such as `head` may close the pipe early.
  if (errnoOf(error) === 'EPIPE') return;
  console.error(`The output could not be written: ${error.message}`);
  process.exitCode ||= 1;
}

/** An app's whole `main`: with no command it serves on stdio. */
export async function runServer<Flags>(definition: ServerDefinition<Flags>): Promise<void> {
  const program = new Command(definition.name)
    .description(`${definition.description}\nWith no command, it serves MCP on stdio.`)
    .option('--version', 'print the version')
    .option('--root <folder>', 'the workspace (default: CLAUDE_PROJECT_DIR, else the current folder)')
    .option('--max-wait <seconds>', 'the longest that any call from a client may block', wholeNumber(1, 86_400))
    .helpCommand(true)
    .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : 2));
  const flags = (): Flags & CommonFlags & { version?: true } => program.opts() as Flags & CommonFlags;
  const host = (): Host<Flags> => ({
    via: 'cli',
    flags: flags(),
    workspace: findWorkspace(flags().root),
    notify: () => {},
    toolsChanged: () => {},
  });

  process.stdout.on('error', reportLostOutput);
  addToolCommands(program, definition, host);
  addInitCommand(program, definition);
  program.action(async () => {
    if (flags().version) return console.log(definition.version);
    answerHooks(host().workspace);
    await serve(definition, flags());
    process.exit(0);
  });
  definition.extend?.({
    program,
    host,
    callTool: (name, args) => callFromTerminal(definition, host(), name, () => args),
    print: printReply,
  });

  try {
    await program.parseAsync();
  } catch (error) {
    const { text, exitCode } = errorReply(error);
    console.error(text);
    process.exit(exitCode);
  }
}
