import type { CommandLine } from '@troika-mcp/core/mcp';
import { addReportCommands } from '../reports/commands.ts';
import { AGENT_TOOLS } from '../tools/agent-tools.ts';
import { addWorkerCommand } from '../worker/command.ts';
import { addActionCommand } from './action.ts';
import { performInTerminal } from './terminal.ts';
import { addToolCommand } from './tool-command.ts';

export function addCommands(commandLine: CommandLine<unknown>): void {
  const { program, host } = commandLine;
  for (const tool of AGENT_TOOLS) addToolCommand(commandLine, tool);
  addReportCommands(commandLine);
  addActionCommand(commandLine);
  addWorkerCommand(commandLine);
  program
    .command('doctor')
    .description('Checks the keys, permissions, sandbox, configuration and detected checks.')
    .option('--json', 'Print the result as JSON.')
    .action(async ({ json }: { json?: true }) => {
      const { doctor } = await import('../operations/doctor.ts');
      return performInTerminal(host().workspace, json === true, doctor);
    });
}
