import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type DefinitionFile, GUIDANCE_FILE, readDefinition, readGuidance } from '@troika-mcp/core/mtdf';
import type { Problem } from '@troika-mcp/core/validation';
import type { Flags } from '../flags.ts';
import { definitionPaths, isFolder, problemWith, readSource, userFolder } from './folders.ts';
import { isTrusted, pathsNeedingTrust } from './trust.ts';

/** What the user has written or chosen, as opposed to the catalogue. */
export interface OwnDefinitions {
  files: DefinitionFile[];
  guidance: Map<string, string>;
  /** Those that belong to no definition in `files`. */
  problems: Problem[];
  untrusted: string[];
}

export interface Source {
  path: string;
  kind: 'definition' | 'guidance';
  needsTrust: boolean;
}

const sourceAt = (path: string, needsTrust: boolean): Source => ({
  path,
  kind: basename(path) === GUIDANCE_FILE ? 'guidance' : 'definition',
  needsTrust,
});

export function sourcesIn(folder: string): Source[] {
  // Ahma keeps its guidance in `.ahma`, one level above the definitions.
  const guidanceFolders = basename(dirname(folder)) === '.ahma' ? [dirname(folder), folder] : [folder];
  const guidance = guidanceFolders.map((each) => join(each, GUIDANCE_FILE)).filter((path) => existsSync(path));
  return [...definitionPaths(folder), ...guidance].map((path) => sourceAt(path, false));
}

/** The user's folder comes before the workspace's, so that a repository never wins a clash of names. */
export function sourcesFor({ toolsDir, guidanceFile }: Flags, workspace: string | undefined): Source[] {
  const folders = toolsDir ? [...new Set(toolsDir.map((folder) => resolve(folder)))] : [userFolder()];
  const found = toolsDir || workspace === undefined ? [] : pathsNeedingTrust(workspace);
  const named: Source[] = guidanceFile ? [{ path: resolve(guidanceFile), kind: 'guidance', needsTrust: false }] : [];
  return [...folders.flatMap(sourcesIn), ...found.map((path) => sourceAt(path, true)), ...named];
}

export function readSources(sources: readonly Source[]): OwnDefinitions {
  const own: OwnDefinitions = { files: [], guidance: new Map(), problems: [], untrusted: [] };
  for (const { path, kind, needsTrust } of sources) {
    const bytes = readSource(path);
    if (!Buffer.isBuffer(bytes)) own.problems.push(bytes);
    else if (needsTrust && !isTrusted(path, bytes)) own.untrusted.push(path);
    else if (kind === 'definition') own.files.push(readDefinition(path, bytes));
    else {
      const { blocks, problems } = readGuidance(path, bytes);
      for (const [key, text] of Object.entries(blocks)) own.guidance.set(key, text);
      own.problems.push(...problems);
    }
  }
  return own;
}

export function loadOwnDefinitions(flags: Flags, workspace: string | undefined): OwnDefinitions {
  const own = readSources(sourcesFor(flags, workspace));
  for (const folder of flags.toolsDir?.filter((each) => !isFolder(each)) ?? []) {
    own.problems.push(problemWith(resolve(folder), 'This --tools-dir is not a folder.', 'Check the path.'));
  }
  return own;
}
