import { DEFAULT_CONCURRENCY } from '@troika-mcp/core/jobs';
import { wholeNumber } from '@troika-mcp/core/mcp';
import { MAX_TIMEOUT_SECONDS } from '@troika-mcp/core/mtdf';
import { type Command, Option } from 'commander';

export const APP = 'cli-runner';

export interface Flags {
  toolsDir?: string[];
  guidanceFile?: string;
  enable?: string[];
  disable?: string[];
  readOnly?: true;
  maxTools?: number;
  watch?: true;
  timeout: number;
  synchronous?: true;
  concurrency: number;
  sandbox?: true;
  network: boolean;
  shellPool: boolean;
  dryRun?: true;
  debug?: true;
  validate?: string | true;
}

const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const names = (list: string, earlier: string[] = []): string[] => [...earlier, ...list.split(/[\s,]+/).filter(Boolean)];

export function addFlags(program: Command): void {
  program
    .option('--tools-dir <folder>', 'serve the definitions in this folder and no others (repeatable)', repeatable)
    .option('--guidance-file <file>', 'guidance blocks to add to the shipped ones')
    .option('--enable <names>', 'offer these catalogue definitions or tools, comma-separated', names)
    .option('--disable <names>', 'never offer these definitions or tools, comma-separated', names)
    .option('--read-only', 'offer only tools that are marked read-only')
    .option(
      '--max-tools <count>',
      'list at most this many; find_tool reaches the rest (default: 40)',
      wholeNumber(6, 100_000),
    )
    .option('--watch', 'reload definitions when they change')
    .option('--timeout <seconds>', 'for tools that set none; 0 means none', wholeNumber(0, MAX_TIMEOUT_SECONDS), 300)
    .option('--synchronous', 'block on tools that do not say how they run')
    .option('--concurrency <count>', 'commands at once; the rest are queued', wholeNumber(1, 1024), DEFAULT_CONCURRENCY)
    .option('--sandbox', 'let commands write only to the workspace, a temporary folder and their caches')
    .option('--no-network', 'the sandbox, and no network')
    .option('--no-shell-pool', 'start commands directly, as on Windows')
    .option('--dry-run', 'with "call": print the command line and run nothing')
    .option('--debug', 'log each command and its end on stderr')
    .option('--validate [paths]', 'as the validate command, with comma-separated paths')
    // Ahma's configurations pass this; serving is the default here.
    .addOption(new Option('--server').hideHelp());
}
