import type { CommandLine } from '@troika-mcp/core/mcp';
import { InvalidArgumentError } from 'commander';
import { performInTerminal } from '../commands/terminal.ts';
import type { WorkerOptions } from './worker.ts';

function wholeNumber(least: number, most: number): (word: string) => number {
  return (word) => {
    if (/^\d+$/.test(word) && Number(word) >= least && Number(word) <= most) return Number(word);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export function addWorkerCommand({ program, host }: CommandLine<unknown>): void {
  program
    .command('worker')
    .description("Takes this repository's runs from the queue at AGENTIC_DATABASE_URL, until it is stopped.")
    .option('--concurrency <number>', 'How many issues to work on at once.', wholeNumber(1, 64), 3)
    .option(
      '--lease-seconds <number>',
      'How long this worker may be silent before it loses its runs.',
      wholeNumber(2, 3600),
      60,
    )
    .action((options: WorkerOptions) =>
      performInTerminal(host().workspace, !process.stderr.isTTY, async (context) => {
        const { runWorker } = await import('./worker.ts');
        await runWorker(options, context);
        return { ok: true, verdict: 'stopped', data: { stopped: true }, text: 'The worker has stopped.' };
      }),
    );
}
