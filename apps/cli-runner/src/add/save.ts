import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Host } from '@troika-mcp/core/mcp';
import {
  type Definition,
  type DefinitionFile,
  definitionJsonSchema,
  isDefinitionName,
  readDefinition,
  snakeCase,
} from '@troika-mcp/core/mtdf';
import {
  formatProblem,
  messageOf,
  requireWorkspace,
  resolveInWorkspace,
  TroikaError,
  ValidationError,
} from '@troika-mcp/core/validation';
import { isFolder, userFolder, workspaceFolders } from '../definitions/folders.ts';
import { BUILT_IN_TOOLS } from '../definitions/offer.ts';
import { readSources, sourcesFor } from '../definitions/own-definitions.ts';
import { trust } from '../definitions/trust.ts';
import type { Flags } from '../flags.ts';
import { layOut } from './layout.ts';

const SCHEMA_FILE = 'mtdf.schema.json';
const RENAME = 'Edit or remove that file, choose another --name, or use --print to compare.';

/** A definition, and what to tell the user about it. */
export interface Proposal {
  definition: Definition;
  notes: string[];
}

/** Unlike `existsSync`, it sees a link that leads nowhere. */
const isTaken = (path: string): boolean =>
  isFolder(dirname(path)) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function folderFor({ flags, workspace }: Host<Flags>, isPerUser: boolean): string {
  const [named, ...others] = [...(flags.toolsDir ?? []), ...(isPerUser ? [userFolder()] : [])];
  if (others.length > 0) throw new ValidationError('There is more than one folder to write to.', 'Give just one.');
  if (named !== undefined) return resolve(named);
  const root = requireWorkspace(workspace);
  const folder = workspaceFolders(root)[0] as string;
  // A cloned repository may have made it a link to anywhere.
  resolveInWorkspace(root, root, folder, '.ahma/tools');
  return folder;
}

/** The free place for a new definition among those that the server would read. */
export class Destination {
  readonly path: string;
  readonly #neighbours: DefinitionFile[];

  constructor(name: string, host: Host<Flags>, isPerUser: boolean) {
    this.path = join(folderFor(host, isPerUser), `${name}.json`);
    if (!isDefinitionName(basename(this.path)) || BUILT_IN_TOOLS.includes(snakeCase(name))) {
      throw new ValidationError(`The name "${name}" is reserved.`, 'Choose another with --name.');
    }
    const sources = sourcesFor(host.flags, host.workspace).map((source) => ({ ...source, needsTrust: false }));
    this.#neighbours = readSources(sources).files;
    const namesake = this.#neighbours.find((file) => snakeCase(file.name ?? '') === snakeCase(name));
    if (namesake) throw new TroikaError('ALREADY_EXISTS', `${namesake.path} defines "${name}".`, { next: RENAME });
    if (isTaken(this.path)) throw new TroikaError('ALREADY_EXISTS', `${this.path} exists.`, { next: RENAME });
  }

  /** Writes and trusts the definition, and returns the names of its tools. */
  save(definition: Definition): string[] {
    const bytes = Buffer.from(layOut({ $schema: `./${SCHEMA_FILE}`, ...definition }));
    const { leaves, problems } = readDefinition(this.path, bytes);
    if (problems[0])
      throw new TroikaError('INVALID_DRAFT', formatProblem(problems[0]), { next: 'See it with --print.' });
    const tools = new Set(leaves.map((leaf) => leaf.name));
    for (const { path, leaves: theirs } of this.#neighbours) {
      const clash = theirs.find((leaf) => tools.has(leaf.name));
      if (clash) throw new TroikaError('ALREADY_EXISTS', `${path} has a tool "${clash.name}".`, { next: RENAME });
    }
    this.#write(bytes);
    trust(this.path, bytes);
    return [...tools];
  }

  #write(bytes: Buffer): void {
    const schema = join(dirname(this.path), SCHEMA_FILE);
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      if (!isTaken(schema))
        writeFileSync(schema, `${JSON.stringify(definitionJsonSchema(), null, 2)}\n`, { flag: 'wx' });
      writeFileSync(this.path, bytes, { flag: 'wx' });
    } catch (error) {
      throw new TroikaError('NOT_WRITTEN', `${this.path} cannot be written (${messageOf(error)}).`, { cause: error });
    }
  }
}
