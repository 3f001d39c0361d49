import { parse } from 'node:path';
import { plural } from '@troika-mcp/core/jobs';
import type { Host, Reply } from '@troika-mcp/core/mcp';
import { snakeCase } from '@troika-mcp/core/mtdf';
import { clip, ValidationError } from '@troika-mcp/core/validation';
import type { Catalogue } from '../definitions/catalogue.ts';
import type { Flags } from '../flags.ts';
import { copyFromCatalogue, shippedDefinition } from './from-catalogue.ts';
import { type DraftSettings, draftFromHelp } from './from-help.ts';
import { openHelpRunner } from './help-runner.ts';
import { layOut } from './layout.ts';
import { Destination, type Proposal } from './save.ts';

export interface AddOptions extends DraftSettings {
  fromCatalogue?: true;
  name?: string;
  user?: true;
  print?: true;
  unconfined?: true;
}

/** `./bin/deploy.sh` is `deploy`, and `python3 -m http.server` is `python3_http_server`. */
function nameOf(command: string[], chosen: string | undefined): string {
  const words = command.flatMap((word, at) => {
    if (word.startsWith('-')) return [];
    return at === 0 || /[\\/]|\.(?:[cm]?js|py|rb|sh|jar)$/.test(word) ? parse(word).name : word;
  });
  const name = chosen ?? snakeCase(words.join(' '));
  if (/^[A-Za-z\d][\w-]{0,63}$/.test(name)) return name;
  throw new ValidationError(
    `"${clip(name, 80)}" is no usable name.`,
    'Give --name up to 64 letters, digits, "_" or "-".',
  );
}

async function draft(name: string, command: string[], options: AddOptions, host: Host<Flags>): Promise<Proposal> {
  const isRequired = host.flags.sandbox || !host.flags.network;
  const confinement = isRequired ? 'required' : options.unconfined ? 'none' : 'if-possible';
  const runner = await openHelpRunner(host.workspace ?? process.cwd(), confinement);
  return draftFromHelp(name, command, options, runner).finally(runner.close);
}

/** Makes a definition, from a command's help or from the catalogue, and saves or prints it. */
export async function add(
  words: string[],
  options: AddOptions,
  host: Host<Flags>,
  catalogue: Catalogue,
): Promise<Reply> {
  const command = words.flatMap((word) => word.split(/\s+/)).filter(Boolean);
  if (command.length === 0) throw new ValidationError('The command is empty.', 'Name a program, as in "add make".');
  const copy = options.fromCatalogue && copyFromCatalogue(command.join(' '), catalogue);
  const name = copy?.definition.name ?? nameOf(command, options.name);
  // Settled first, so that nothing is run for a file that cannot be written.
  const destination = options.print || host.flags.dryRun ? undefined : new Destination(name, host, !!options.user);
  const { definition, notes } = copy ?? (await draft(name, command, options, host));

  if (!destination) {
    for (const note of notes) console.error(note);
    return { text: layOut(definition).trimEnd() };
  }
  const tools = destination.save(definition);
  const replacesShipped = !copy && shippedDefinition(name, catalogue);
  const lines = [
    `Wrote and trusted ${destination.path}`,
    `${plural(tools.length, 'tool')}: ${clip(tools.join(', '), 300)}`,
    ...notes,
    replacesShipped && `It replaces the catalogue's "${name}". To start from that, delete it and add --from-catalogue.`,
    !options.user && !host.flags.toolsDir && 'After you edit it, run "cli-runner trust".',
    'Restart running servers, unless they have --watch.',
  ];
  return { text: lines.filter(Boolean).join('\n') };
}
