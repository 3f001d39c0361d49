import { execFileSync } from 'node:child_process';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { ValidationError } from '../validation/index.ts';
import type { InitFlags } from './command.ts';
import { type Entry, entryFor, entrySchema, refuseExpansion } from './entry.ts';
import type { ConfigFile } from './files/config-file.ts';
import { addHooks, removeHooks } from './hooks/install.ts';
import type { Client, Places } from './known-clients.ts';
import type { ServerFlags } from './server-flags.ts';
import { SERVER_NAMES, type Server } from './servers.ts';

export interface Request extends InitFlags {
  servers: Server[];
  workspace: string | undefined;
  /** Whether the workspace was named with `--root`. */
  isRootGiven: boolean;
  flagsFor(server: Server): ServerFlags;
  /** The same path gives the same file. */
  open(path: string): ConfigFile;
}

function pathOf({ project, user }: Places, { workspace }: Request, isPersonal: boolean): string {
  if (isPersonal || project === undefined) return user;
  if (workspace !== undefined) return join(workspace, project);
  throw new ValidationError('This folder is not a project.', 'Run init in one, name one with --root, or use --global.');
}

function rootFor(client: Client, { global, shared, workspace, isRootGiven }: Request): string | undefined {
  if (!global && client.project !== undefined) return client.workspaceVariable;
  const root = isRootGiven || !(global || shared) ? workspace : undefined;
  if (root) refuseExpansion(client, [root]);
  return root;
}

function isCommitted(path: string): boolean {
  try {
    const args = ['-c', 'core.fsmonitor=', 'ls-files', '--error-unmatch', basename(path)];
    execFileSync('git', args, { cwd: dirname(path), stdio: 'ignore' });
    return true;
  } catch {
    return false;
  }
}

function oldEntry(file: ConfigFile, path: string[], { name, script }: Server): Entry | undefined {
  if (file.get(path) === undefined) return undefined;
  const { data, success } = entrySchema.safeParse(file.get(path));
  if (success && [data.command, ...data.args].some((word) => word.includes(name) || word === script)) return data;
  throw new ValidationError(`In ${file.path}, "${name}" is not a command that starts ${name}.`, 'Rename or remove it.');
}

function addServer(client: Client, file: ConfigFile, server: Server, request: Request): string[] {
  const path = [client.key, server.name];
  const old = oldEntry(file, path, server);
  const wishes = { shared: request.shared === true, root: rootFor(client, request), flags: request.flagsFor(server) };
  refuseExpansion(client, [...wishes.flags.values()].flat());
  file.change(`${old ? 'Updated' : 'Added'} ${server.name}`, () =>
    file.merge(path, entryFor(client, server, wishes, old)),
  );
  const unset = server.secrets.filter((name) => old?.env[name] === undefined);
  if (client.variables !== 'none' || unset.length === 0) return [];
  return [
    `${client.name} cannot refer to variables. Put those that ${server.name} needs in its "env": ${unset.join(', ')}.`,
  ];
}

function add(client: Client, file: ConfigFile, request: Request): string[] {
  const notes = request.servers.flatMap((server) => addServer(client, file, server, request));
  const isLocal = request.servers.some(({ name }) => isAbsolute(String(file.get([client.key, name, 'command']))));
  if (file.isChanged && isLocal && !request.global && isCommitted(file.path)) {
    notes.push(
      `${file.path} is committed, and now names paths of this machine. For a team, run init again with --shared.`,
    );
  }
  if (file.isChanged) notes.push(client.next);
  if (!request.hooks) return notes;
  const { hooks } = client;
  if (!hooks) return [...notes, `No hooks were added: Troika has none for ${client.name}.`];
  // A hook names paths of this machine, so it stays out of the files of a project that shares its config.
  const isPersonal = request.global || (!isLocal && !hooks.personal);
  const hookFile = request.open(pathOf(hooks, request, isPersonal));
  const isNew = hookFile.change('Added the hooks', () => addHooks(hookFile, client, hooks));
  return isNew && hooks.next ? [...notes, hooks.next] : notes;
}

function remove({ key, hooks }: Client, file: ConfigFile, request: Request): string[] {
  for (const server of request.servers) {
    const path = [key, server.name];
    if (oldEntry(file, path, server)) file.change(`Removed ${server.name}`, () => file.set(path, undefined));
  }
  const wasLast = file.isChanged && SERVER_NAMES.every((name) => file.get([key, name]) === undefined);
  if (hooks && (request.hooks || wasLast)) {
    const hookFile = request.open(pathOf(hooks, request, request.global === true));
    hookFile.change('Removed the hooks', () => removeHooks(hookFile, hooks));
  }
  return [];
}

/** Makes the changes for one client in memory, and returns what the user should know. */
export function configure(client: Client, request: Request): string[] {
  const file = request.open(pathOf(client, request, request.global === true));
  return (request.remove ? remove : add)(client, file, request);
}
