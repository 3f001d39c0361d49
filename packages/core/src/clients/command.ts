import { type Command, InvalidArgumentError, Option } from 'commander';
import { suggestName } from '../validation/index.ts';

export const CLIENT_NAMES = ['claude-code', 'codex', 'gemini', 'vscode', 'cursor', 'claude-desktop'] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

/** A flag that an app adds to `init`. It works with or without `--client`. */
export interface InitStep {
  /** Such as `--github`. */
  flag: string;
  description: string;
  /** Does the step, or with `print` only shows it, or with `remove` undoes it. Returns what to print. */
  run(request: { workspace: string | undefined; print: boolean; remove: boolean }): Promise<string>;
}

/** What an app tells `init` about itself. */
export interface InitOptions {
  /** Variables that may hold a credential. Every config refers to them by name. */
  secrets?: readonly string[];
  /** Other variables that the server reads. They are named only to a client that drops all that it is not told of. */
  settings?: readonly string[];
  steps?: readonly InitStep[];
}

export interface InitFlags {
  client?: ClientName[];
  all?: true;
  global?: true;
  shared?: true;
  hooks?: true;
  print?: true;
  remove?: true;
  describe?: true;
}

export interface App {
  readonly name: string;
  readonly needsWorkspace: boolean;
  readonly init?: InitOptions;
}

function clientNames(list: string, earlier: ClientName[] = []): ClientName[] {
  const names = list.split(',').map((word) => {
    const name = CLIENT_NAMES.find((known) => known === word.trim().toLowerCase());
    if (name) return name;
    throw new InvalidArgumentError(suggestName(word, CLIENT_NAMES));
  });
  return [...new Set([...earlier, ...names])];
}

export function addInitCommand(program: Command, app: App): void {
  const command = program
    .command('init')
    .description("add this server to a client's config, with the server flags that you pass")
    .option('--client <names>', `${CLIENT_NAMES.join(', ')}; comma-separated`, clientNames)
    .option('--all', 'every installed Troika server; without --client, to every installed client')
    .option('--global', "in your own config for all projects, not in this project's")
    .option('--shared', 'for a config that is committed: name no path of this machine')
    .option('--hooks', 'also tell an agent of unread messages and finished jobs when it calls no tool')
    .option('--print', 'print what would be added, and write nothing')
    .addOption(new Option('--remove', 'take it out again').conflicts('print'))
    // How `--all` learns what another app needs.
    .addOption(new Option('--describe').hideHelp())
    .action(async () => (await import('./init.ts')).init(app, program, command));
  for (const step of app.init?.steps ?? []) command.option(step.flag, step.description);
}
