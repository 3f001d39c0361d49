import { type CommandLine, wholeNumber } from '@troika-mcp/core/mcp';
import { Option } from 'commander';
import { performInTerminal } from '../commands/terminal.ts';
import { DEFAULT_PERIOD, PERIODS, type Period } from './periods.ts';

const number = wholeNumber(1, 2 ** 31 - 1);

export function addReportCommands({ program, host }: CommandLine<unknown>): void {
  program
    .command('kpi')
    .description("Shows each agent's time, success rate and tokens beside its targets.")
    .addOption(new Option('--period <period>', 'How far back to look.').choices(PERIODS).default(DEFAULT_PERIOD))
    .option('--all-repositories', 'Count every repository in the journal, not only this one.')
    .option('--json', 'Print the result as JSON.')
    .action(async ({ period, allRepositories, json }: { period: Period; allRepositories?: true; json?: true }) => {
      const { reportKpis } = await import('./operations.ts');
      return performInTerminal(host().workspace, json === true, (context) =>
        reportKpis(period, allRepositories === true, context),
      );
    });
  program
    .command('show')
    .description("Shows a run's timeline, findings, escalations and transcript paths.")
    .argument('<issue>', 'The number of the issue, or of a deployed pull request.', (word) =>
      number(word.replace(/^#/, '')),
    )
    .option('--run <number>', 'Which of its runs. Default: the newest that did any work.', number)
    .option('--json', 'Print the result as JSON.')
    .action(async (issue: number, { run, json }: { run?: number; json?: true }) => {
      const { showRun } = await import('./operations.ts');
      return performInTerminal(host().workspace, json === true, (context) => showRun(issue, run, context));
    });
}
