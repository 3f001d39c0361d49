import { randomUUID } from 'node:crypto';
import type { CommandLine } from '@troika-mcp/core/mcp';
import { Option } from 'commander';
import type { Share } from '../operations/handle-event.ts';
import { performInTerminal } from './terminal.ts';

const SHARES: Share[] = ['route', 'issue', 'deployment'];

export function addActionCommand({ program, host }: CommandLine<unknown>): void {
  program
    .command('action')
    .description('In GitHub Actions: does what the event asks for, and writes the job summary and step outputs.')
    .addOption(new Option('--only <share>', 'Do one share of it. "route" only says what is asked.').choices(SHARES))
    .action(async ({ only }: { only?: Share }) => {
      const { handleEvent } = await import('../operations/handle-event.ts');
      // The runner obeys lines that start with "::", and the log quotes issues, models and commands.
      const token = randomUUID();
      console.log(`::stop-commands::${token}`);
      await performInTerminal(host().workspace, false, (context) => handleEvent(only, context));
      console.log(`::${token}::`);
    });
}
