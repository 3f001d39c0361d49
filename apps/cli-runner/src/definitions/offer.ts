import { type DefinitionFile, type Leaf, leavesOf, linkToolset, snakeCase, type Toolset } from '@troika-mcp/core/mtdf';
import { clip, formatProblem, suggestName } from '@troika-mcp/core/validation';
import type { Flags } from '../flags.ts';
import { type Catalogue, catalogueFile, fitsWorkspace } from './catalogue.ts';
import { loadOwnDefinitions } from './own-definitions.ts';

export const BUILT_IN_TOOLS = ['status', 'await', 'output', 'cancel', 'find_tool', 'call_tool'];

/** The tools that this server has, and what the user should hear about how that was decided. */
export interface Offer {
  toolset: Toolset;
  /** The names of the tools that the user wrote or asked for. */
  chosen: Set<string>;
  guidance: Map<string, string>;
  untrusted: string[];
  problems: string[];
}

/** `--enable` and `--disable` take the name of a definition or of one tool. */
function matcher(names: readonly string[] = []): (leaf: Leaf) => boolean {
  const wanted = new Set(names.map(snakeCase));
  return (leaf) => wanted.size > 0 && (wanted.has(leaf.name) || wanted.has(snakeCase(leaf.definition.name)));
}

function fromCatalogue(
  catalogue: Catalogue,
  own: DefinitionFile[],
  flags: Flags,
  workspace: string | undefined,
): DefinitionFile[] {
  if (flags.toolsDir && !flags.enable) return [];
  const ownDefinitions = new Set(own.map((file) => snakeCase(file.name ?? '')));
  const ownTools = new Set(own.flatMap((file) => file.leaves.map((leaf) => leaf.name)));
  const isEnabled = matcher(flags.enable);
  // `--enable python3` must not switch on `python3 -c` along with the rest.
  const isOptedIn = (leaf: Leaf): boolean =>
    leaf.definition.opt_in ? isEnabled(leaf) : (flags.enable?.map(snakeCase).includes(leaf.name) ?? false);
  return catalogue.entries.flatMap((entry) => {
    if (ownDefinitions.has(snakeCase(entry.definition.name))) return [];
    const fits = !flags.toolsDir && workspace !== undefined && fitsWorkspace(entry.definition, workspace);
    if (!fits && !flags.enable) return [];
    const isOffered = (leaf: Leaf): boolean => (leaf.optIn ? isOptedIn(leaf) : fits || isEnabled(leaf));
    return catalogueFile(
      entry,
      leavesOf(entry.definition).filter((leaf) => isOffered(leaf) && !ownTools.has(leaf.name)),
    );
  });
}

/** A misspelt `--disable` would leave a tool on that the user believes is off. */
function unknownNames(flags: Flags, own: DefinitionFile[], catalogue: Catalogue): string[] {
  if (!flags.enable && !flags.disable) return [];
  const files = [...own, ...catalogue.entries.map((entry) => catalogueFile(entry))];
  const known = files.flatMap((file) => [snakeCase(file.name ?? ''), ...file.leaves.map((leaf) => leaf.name)]);
  return (['enable', 'disable'] as const).flatMap((flag) =>
    (flags[flag] ?? [])
      .filter((name) => !known.includes(snakeCase(name)))
      .map((name) => `--${flag} ${clip(name, 60)}: there is no such definition or tool. ${suggestName(name, known)}`),
  );
}

export function decideOffer(flags: Flags, workspace: string | undefined, catalogue: Catalogue): Offer {
  const own = loadOwnDefinitions(flags, workspace);
  const isDisabled = matcher(flags.disable);
  const isAllowed = (leaf: Leaf): boolean => !isDisabled(leaf) && (leaf.readOnly || !flags.readOnly);
  const files = [...own.files, ...fromCatalogue(catalogue, own.files, flags, workspace)];
  const toolset = linkToolset(
    files.map((file) => ({ ...file, leaves: file.leaves.filter(isAllowed) })),
    BUILT_IN_TOOLS,
  );
  const chosen = [...own.files.flatMap((file) => file.leaves), ...[...toolset.values()].filter(matcher(flags.enable))];
  const problems = [...own.problems, ...own.files.flatMap((file) => file.problems)].map(formatProblem);
  return {
    toolset,
    chosen: new Set(chosen.map((leaf) => leaf.name)),
    guidance: new Map([...catalogue.guidance, ...own.guidance]),
    untrusted: own.untrusted,
    problems: [...problems, ...unknownNames(flags, own.files, catalogue)],
  };
}
