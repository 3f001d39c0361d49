import type { Author, People } from './people.ts';

/** What a marker remembers. It is public, and it outlives the journal. */
export type MarkerData = Record<string, string | number | (string | number)[] | undefined>;

export interface Authored {
  body?: string | null | undefined;
  user: Author;
}

const MARKER = /^<!-- agentic-orchestrator v1 ([a-z-]+) (\{[^\n>]*\}) -->/;

/** The first line of all that we write to GitHub, by which a run without a journal knows what was already done. */
export function marker(kind: string, data: MarkerData = {}): string {
  return `<!-- agentic-orchestrator v1 ${kind} ${JSON.stringify(data).replaceAll('>', '\\u003e')} -->`;
}

export function readMarker(body: string | null | undefined): { kind: string; data: MarkerData } | undefined {
  const [, kind, json] = MARKER.exec(body ?? '') ?? [];
  try {
    return kind && json ? { kind, data: JSON.parse(json) } : undefined;
  } catch {
    return undefined;
  }
}

/** The items that carry our marker of this kind. Anyone can type a marker, so the author is checked. */
export async function marked<Item extends Authored>(
  people: People,
  items: readonly Item[],
  kind: string,
): Promise<(Item & { marker: MarkerData })[]> {
  const ours = await Promise.all(
    items.map(async (item) => {
      const found = readMarker(item.body);
      return found?.kind === kind && (await people.mayBeUs(item.user)) ? [{ ...item, marker: found.data }] : [];
    }),
  );
  return ours.flat();
}
