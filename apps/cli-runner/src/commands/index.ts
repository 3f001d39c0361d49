import type { CommandLine } from '@troika-mcp/core/mcp';
import { requireWorkspace } from '@troika-mcp/core/validation';
import { declareAdd } from '../add/command.ts';
import type { Catalogue } from '../definitions/catalogue.ts';
import type { Flags } from '../flags.ts';
import { trustWorkspace } from './trust.ts';
import { validate } from './validate.ts';

export function addCommands(commandLine: CommandLine<Flags>, catalogue: Catalogue): void {
  const { program, host, print } = commandLine;
  declareAdd(commandLine, catalogue);

  program
    .command('validate')
    .description('check definition files or folders; by default, those that the server would read')
    .argument('[paths...]')
    .action((paths: string[]) => print(validate(paths, host(), catalogue)));

  // Ahma's spelling: `--validate`, `--validate all` or `--validate a.json,b.json`.
  program.hook('preAction', async () => {
    const { validate: list } = program.opts<Flags>();
    if (list === undefined) return;
    print(validate(list === true || list === 'all' ? [] : list.split(','), host(), catalogue));
    await new Promise((resolve) => process.stdout.write('', resolve));
    process.exit();
  });

  program
    .command('trust')
    .description("approve the definitions in the workspace's .ahma folder, as they are now")
    .option('--revoke', 'take the approval back')
    .action(({ revoke }: { revoke?: true }) =>
      print(trustWorkspace(requireWorkspace(host().workspace), revoke === true)),
    );
}
