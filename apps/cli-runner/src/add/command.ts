import { type CommandLine, wholeNumber } from '@troika-mcp/core/mcp';
import { Option } from 'commander';
import type { Catalogue } from '../definitions/catalogue.ts';
import type { Flags } from '../flags.ts';
import type { AddOptions } from './add.ts';

/** Declares `add`. All the rest of this folder is loaded only when it runs. */
export function declareAdd({ program, host, print }: CommandLine<Flags>, catalogue: Catalogue): void {
  program
    .command('add')
    .description("draft a definition from a command's --help, in .ahma/tools or the given --tools-dir")
    .argument('<command...>', 'the program and any fixed words; quote them if one starts with "-"')
    .addOption(new Option('--from-catalogue', 'copy the shipped definition of that name instead').conflicts('name'))
    .option('--name <name>', 'the name of the file, and the start of each tool name')
    .option('--user', 'write to the per-user folder, for all workspaces')
    .option('--print', 'print the definition and write nothing')
    .option('--depth <levels>', 'how deep to follow subcommands', wholeNumber(0, 6), 3)
    .option('--help-flag <flag>', 'the flag that makes the program print its help', '--help')
    .option('--follow', 'ask subcommands for help even where that is not known to be safe')
    .option('--unconfined', 'run help outside the sandbox')
    .action(async (words: string[], options: AddOptions) => {
      const { add } = await import('./add.ts');
      print(await add(words, options, host(), catalogue));
    });
}
