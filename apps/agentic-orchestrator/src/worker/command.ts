import { type CommandLine, wholeNumber } from '@troika-mcp/core/mcp';
import { performInTerminal } from '../commands/terminal.ts';
import type { WorkerOptions } from './worker.ts';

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
