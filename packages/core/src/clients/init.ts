import { type Command, Option } from 'commander';
import { findWorkspace, ValidationError } from '../validation/index.ts';
import { type App, CLIENT_NAMES, type InitFlags } from './command.ts';
import { configure } from './configure.ts';
import { ConfigFile } from './files/config-file.ts';
import { installHookScript } from './hooks/install.ts';
import { type Client, isInstalled, knownClients } from './known-clients.ts';
import { givenFlags, type ServerFlags } from './server-flags.ts';
import { installedServers, type Server, thisServer } from './servers.ts';

function chooseClients({ client: names, all }: InitFlags): Client[] {
  const chosen = knownClients().filter((client) => (names ? names.includes(client.name) : all && isInstalled(client)));
  if (chosen.length > 0) return chosen;
  const cause = all ? 'No client was found on this machine.' : 'init needs a client.';
  throw new ValidationError(cause, `Name one with --client: ${CLIENT_NAMES.join(', ')}.`);
}

async function configureClients(own: Server, program: Command, flags: InitFlags): Promise<void> {
  const clients = chooseClients(flags);
  const { root } = program.opts<{ root?: string }>();
  const files = new Map<string, ConfigFile>();
  const open = (path: string): ConfigFile => {
    // What is printed starts from nothing, since the real file may hold the user's keys.
    const file = files.get(path) ?? (flags.print ? new ConfigFile(path) : ConfigFile.read(path));
    files.set(path, file);
    return file;
  };
  const given = givenFlags(program, flags.shared === true);
  const flagsFor = (server: Server): ServerFlags =>
    new Map([...given].filter(([flag]) => server === own || flag === '--max-wait'));
  const servers = flags.all ? await installedServers(own) : [own];
  const request = {
    ...flags,
    servers,
    workspace: findWorkspace(root),
    isRootGiven: root !== undefined,
    flagsFor,
    open,
  };

  // Every file is read and changed in memory first, so that a refusal leaves all of them as they were.
  const notes = clients.flatMap((client) => configure(client, request));
  if (flags.print) {
    for (const file of files.values()) {
      console.error(`For ${file.path}:`);
      process.stdout.write(file.text);
    }
    return;
  }
  if (flags.hooks && !flags.remove && clients.some((client) => client.hooks)) installHookScript();
  const changed = [...files.values()].filter((file) => file.isChanged);
  for (const file of changed) {
    file.save();
    console.log(file.summary);
  }
  if (changed.length === 0) console.log(`Nothing to change in ${[...files.keys()].join(', ')}.`);
  for (const note of notes) console.log(note);
}

export async function init(app: App, program: Command, command: Command): Promise<void> {
  const flags = command.opts<InitFlags>();
  const own = thisServer(app, program);
  if (flags.describe) return console.log(JSON.stringify(own));
  const steps = (app.init?.steps ?? []).filter((step) => command.getOptionValue(new Option(step.flag).attributeName()));
  if (steps.length === 0 || flags.client || flags.all || flags.hooks) await configureClients(own, program, flags);
  for (const step of steps) {
    const workspace = findWorkspace(program.opts().root);
    console.log(await step.run({ workspace, print: flags.print === true, remove: flags.remove === true }));
  }
}
