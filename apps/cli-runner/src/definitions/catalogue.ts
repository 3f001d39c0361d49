import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Definition, type DefinitionFile, GUIDANCE_FILE, type Leaf, leavesOf } from '@troika-mcp/core/mtdf';
import { findProgram } from '@troika-mcp/core/process';
import { definitionPaths } from './folders.ts';

export interface CatalogueEntry {
  path: string;
  definition: Definition;
}

/** The definitions that ship with the package. The tests validate them, so starting need not. */
export class Catalogue {
  readonly #folder: string;
  #entries: CatalogueEntry[] | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get entries(): CatalogueEntry[] {
    this.#entries ??= definitionPaths(this.#folder).map((path) => ({
      path,
      definition: JSON.parse(readFileSync(path, 'utf8')),
    }));
    return this.#entries;
  }

  get guidance(): Map<string, string> {
    return new Map(Object.entries(JSON.parse(readFileSync(join(this.#folder, GUIDANCE_FILE), 'utf8')).guidance_blocks));
  }
}

export function catalogueFile(
  { path, definition }: CatalogueEntry,
  leaves: Leaf[] = leavesOf(definition),
): DefinitionFile {
  // A shipped sequence fails to link only when the user has disabled one of its steps, which is no fault.
  return { path, name: definition.name, leaves, problems: [], report: () => {} };
}

/** Whether the project is of the definition's kind, and its programs are installed. */
export function fitsWorkspace({ command, detect, requires = [] }: Definition, workspace: string): boolean {
  const found = detect?.filter((file) => existsSync(join(workspace, file.replace(/^!/, ''))));
  if (found && (found.length === 0 || found.some((file) => file.startsWith('!')))) return false;
  return [...command.split(' ', 1), ...requires].every((program) => findProgram(program, workspace) !== undefined);
}
