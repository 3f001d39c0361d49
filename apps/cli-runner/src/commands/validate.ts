import { basename, dirname, resolve } from 'node:path';
import { plural } from '@troika-mcp/core/jobs';
import type { Host, Reply } from '@troika-mcp/core/mcp';
import { type DefinitionFile, GUIDANCE_FILE, linkToolset, snakeCase, type Toolset } from '@troika-mcp/core/mtdf';
import { formatProblem, messageOf } from '@troika-mcp/core/validation';
import { type Catalogue, catalogueFile } from '../definitions/catalogue.ts';
import { definitionPaths, isFolder } from '../definitions/folders.ts';
import { BUILT_IN_TOOLS } from '../definitions/offer.ts';
import { readSources, type Source, sourcesFor, sourcesIn } from '../definitions/own-definitions.ts';
import type { Flags } from '../flags.ts';
import { unroll } from '../running/sequence/unroll.ts';

function sourcesAt(path: string): Source[] {
  if (isFolder(path)) return sourcesIn(path);
  return [{ path, kind: basename(path) === GUIDANCE_FILE ? 'guidance' : 'definition', needsTrust: false }];
}

/** The tools that the files' sequences may name without defining them: their neighbours' and the catalogue's. */
function surroundings(files: DefinitionFile[], catalogue: Catalogue): DefinitionFile[] {
  if (!files.some((file) => file.leaves.some((leaf) => leaf.sequence))) return [];
  const checked = new Set(files.map((file) => resolve(file.path)));
  const neighbours = [...new Set([...checked].map(dirname))]
    .flatMap(definitionPaths)
    .filter((path) => !checked.has(path));
  const beside = readSources(neighbours.flatMap(sourcesAt)).files;
  const overridden = new Set([...files, ...beside].map((file) => snakeCase(file.name ?? '')));
  const shipped = catalogue.entries.filter(({ definition }) => !overridden.has(snakeCase(definition.name)));
  return [...beside, ...shipped.map((entry) => catalogueFile(entry))];
}

/** A server finds these at the first call, since building every step's schema would slow its start. */
function checkStepArguments(file: DefinitionFile, toolset: Toolset): void {
  for (const leaf of file.leaves) {
    const takesArguments = leaf.options.length + leaf.positionals.length > 0 || leaf.args !== undefined;
    if (!leaf.sequence || takesArguments || toolset.get(leaf.name)?.sequence !== leaf.sequence) continue;
    try {
      unroll(leaf, {}, toolset);
    } catch (error) {
      file.report({
        path: [...leaf.location, 'sequence'],
        cause: messageOf(error),
        suggestion: 'Correct the step\'s "args".',
      });
    }
  }
}

/** Checks the given files and folders, or else all that the server would read, trusted or not. */
export function validate(paths: string[], { flags, workspace }: Host<Flags>, catalogue: Catalogue): Reply {
  const sources = paths.length > 0 ? paths.flatMap(sourcesAt) : sourcesFor(flags, workspace);
  const unique = new Map(sources.map((source) => [resolve(source.path), { ...source, needsTrust: false }]));
  if (unique.size === 0) return { text: 'No definition files were found.', isError: true };

  const { files, problems: unreadable } = readSources([...unique.values()]);
  const toolset = linkToolset([...files, ...surroundings(files, catalogue)], BUILT_IN_TOOLS);
  for (const file of files) checkStepArguments(file, toolset);

  const problems = [...unreadable, ...files.flatMap((file) => file.problems)];
  const tools = files
    .flatMap((file) => file.leaves)
    .filter((leaf) => toolset.get(leaf.name)?.location === leaf.location);
  const summary = `${plural(unique.size, 'file')}, ${plural(tools.length, 'tool')}, ${plural(problems.length, 'problem')}.`;
  return { text: [...problems.map(formatProblem), summary].join('\n'), isError: problems.length > 0 };
}
