import { listingOf, type Tool } from '@troika-mcp/core/mcp';
import type { Definition, Leaf } from '@troika-mcp/core/mtdf';
import type { Offer } from '../definitions/offer.ts';

const DEFAULT_MAX_TOOLS = 40;
/** The whole default list is kept under 20,000 characters; the built-in tools take the rest. */
const CATALOGUE_CHARACTERS = 15_800;
const JOB_TOOLS = 4;
const OVERFLOW_TOOLS = 2;

export interface Shortlist {
  listed: Tool[];
  unlisted: Tool[];
}

/**
 * Destructive tools come first, since a client can reach them in no other way. Then the user's own,
 * then the most used, and then each file's in turn: a file lists its everyday subcommands first.
 */
function byPriority(offer: Offer, usage: ReadonlyMap<string, number>): Leaf[] {
  const seen = new Map<Definition, number>();
  const ranked = [...offer.toolset.values()].map((leaf) => {
    const position = seen.get(leaf.definition) ?? 0;
    seen.set(leaf.definition, position + 1);
    const keys = [
      leaf.destructive ? 0 : 1,
      offer.chosen.has(leaf.name) ? 0 : 1,
      -(usage.get(leaf.name) ?? 0),
      position,
    ];
    return { leaf, keys };
  });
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
