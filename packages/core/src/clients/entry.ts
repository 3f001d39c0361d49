import { delimiter, dirname, isAbsolute } from 'node:path';
import * as z from 'zod';
import { ValidationError } from '../validation/index.ts';
import type { Client } from './known-clients.ts';
import { lastingPath, launcherOf } from './launcher.ts';
import { type ServerFlags, splitCommand } from './server-flags.ts';
import type { Server } from './servers.ts';

/** How much longer than `--max-wait` the client is told to wait. */
const TIMEOUT_MARGIN_SECONDS = 20;
/** Without these, a server and its own command line would keep their files in different places. */
const FOLDER_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_STATE_HOME'];

export const entrySchema = z.looseObject({
  command: z.string(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.unknown()).default({}),
  env_vars: z.array(z.unknown()).default([]),
});
export type Entry = z.output<typeof entrySchema>;

export interface Wishes {
  shared: boolean;
  /** The value for `--root`, if the client needs one. */
  root: string | undefined;
  flags: ServerFlags;
}

/** A client would put something else in the place of `$NAME` or `${…}`, and has no way to escape them. */
export function refuseExpansion({ name, variables }: Client, words: string[]): void {
  const word = typeof variables === 'function' && words.find((each) => /\$[{\w]/.test(each));
  if (word) throw new ValidationError(`${name} may read the "$" in ${word} as a variable.`, 'Use a path without one.');
}

function commandWords(client: Client, server: Server, wishes: Wishes, old: Entry | undefined): [string[], ServerFlags] {
  const before = splitCommand(old ? [old.command, ...old.args] : [], server.flags);
  // A command that is looked up on PATH was chosen to work on everyone's machine.
  const launcher = old && !isAbsolute(old.command) ? before.launcher : launcherOf(server, wishes.shared);
  if (launcher !== before.launcher) refuseExpansion(client, launcher);
  const { flags } = before;
  const isDefault = wishes.root === client.workspaceVariable;
  if (wishes.root && !(isDefault && flags.has('--root'))) flags.set('--root', ['--root', wishes.root]);
  if (client.maxWait && !flags.has('--max-wait')) flags.set('--max-wait', ['--max-wait', String(client.maxWait)]);
  for (const [flag, words] of wishes.flags) flags.set(flag, words);
  if (client.project === undefined && server.needsWorkspace && !flags.has('--root')) {
    const cause = `${client.name} opens no project, and ${server.name} needs one.`;
    throw new ValidationError(cause, 'Name it with --root /path/to/project.');
  }
  return [launcher, flags];
}

/** npm and npx are found beside Node, and find Node through `PATH`. */
function searchPath({ variables, gui }: Client, command: string): string | undefined {
  if (!gui || !isAbsolute(command)) return undefined;
  return typeof variables === 'function' ? `${variables('PATH')}${delimiter}${dirname(command)}` : lastingPath();
}

function environment(client: Client, server: Server, command: string, old: Entry | undefined): Entry['env'] {
  const { variables } = client;
  const references = typeof variables === 'function' ? server.secrets.map((name) => [name, variables(name)]) : [];
  const env = { ...Object.fromEntries(references), ...old?.env };
  const isUsersOwn = old?.env.PATH !== undefined && old.env.PATH !== searchPath(client, old.command);
  return isUsersOwn ? env : { ...env, PATH: searchPath(client, command) };
}

/** The fields to set in a server's entry. What the user has added to an `old` one stays, flags and variables too. */
export function entryFor(client: Client, server: Server, wishes: Wishes, old: Entry | undefined): object {
  const [[command = '', ...words], flags] = commandWords(client, server, wishes, old);
  const entry: Record<string, unknown> = { ...(client.typed && !old && { type: 'stdio' }), command };
  entry.args = [...words, ...[...flags.values()].flat()];

  const env = environment(client, server, command, old);
  if (old?.env.PATH || Object.values(env).some((value) => value !== undefined)) entry.env = env;
  if (client.variables === 'listed') {
    const names = [...server.secrets, ...server.settings, ...FOLDER_VARIABLES];
    entry.env_vars = [...new Set([...(old?.env_vars ?? []), ...names])];
  }
  if (client.timeout) {
    const { key, perSecond } = client.timeout;
    const maxWait = Number(flags.get('--max-wait')?.at(-1)?.replace('--max-wait=', '')) || 0;
    entry[key] = Math.max(Number(old?.[key]) || 0, (maxWait + TIMEOUT_MARGIN_SECONDS) * perSecond);
  }
  return entry;
}
