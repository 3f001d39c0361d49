import { listingOf, type Tool } from '@troika-mcp/core/mcp';
import type { Definition, Leaf } from '@troika-mcp/core/mtdf';
import type { Offer } from '../definitions/offer.ts';

const DEFAULT_MAX_TOOLS = 40;
/** The whole default list is kept under 20,000 characters; the built-in tools take the rest. */
const CATALOGUE_CHARACTERS = 16_500;
const JOB_TOOLS = 4;
const OVERFLOW_TOOLS = 2;

export interface Shortlist {
  listed: Tool[];
  unlisted: Tool[];
}

function byFile({ toolset }: Offer): Leaf[][] {
  const files = new Map<Definition, Leaf[]>([...toolset.values()].map((leaf) => [leaf.definition, []]));
  for (const leaf of toolset.values()) files.get(leaf.definition)?.push(leaf);
  return [...files.values()];
}

/**
 * Destructive tools come first, since a client can reach them in no other way. Then the user's own,
 * the most used, and the catalogue's everyday ones. A file lists its commonest subcommands first.
 */
function byPriority(offer: Offer, usage: ReadonlyMap<string, number>): Leaf[] {
  const ranked = byFile(offer).flatMap((file) =>
    file.map((leaf, position) => {
      const isChosen = offer.chosen.has(leaf.name);
      // Wanted tools take turns by file. The others go by share, which puts git's tenth before a lone `sleep`.
      const turn = isChosen || leaf.everyday ? position : (position + 1) / file.length;
      const uses = usage.get(leaf.name) ?? 0;
      return { leaf, keys: [leaf.destructive ? 0 : 1, isChosen ? 0 : 1, -uses, leaf.everyday ? 0 : 1, turn] };
    }),
  );
  const compare = (a: number[], b: number[]): number => a.map((key, at) => key - (b[at] ?? 0)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => compare(a.keys, b.keys)).map(({ leaf }) => leaf);
}

/** Decides which tools a client is shown. They keep their order, so that the list is stable. */
export function shortlist(
  offer: Offer,
  tools: Tool[],
  usage: ReadonlyMap<string, number>,
  maxTools: number | undefined,
): Shortlist {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const places = (maxTools ?? DEFAULT_MAX_TOOLS) - JOB_TOOLS;
  const picked: string[] = [];
  let characters = 0;
  for (const { name } of byPriority(offer, usage)) {
    if (picked.length === places) break;
    const isFree = maxTools !== undefined || offer.chosen.has(name);
    const size = isFree ? 0 : JSON.stringify(listingOf(byName.get(name) as Tool)).length;
    if (characters + size > CATALOGUE_CHARACTERS) break;
    characters += size;
    picked.push(name);
  }
  const names = new Set(picked.length === tools.length ? picked : picked.slice(0, places - OVERFLOW_TOOLS));
  return {
    listed: tools.filter((tool) => names.has(tool.name)),
    unlisted: tools.filter((tool) => !names.has(tool.name)),
  };
}
