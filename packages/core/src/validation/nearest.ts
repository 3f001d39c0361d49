import { distance } from 'fastest-levenshtein';

const comparable = (name: string): string => name.slice(0, 100).toLowerCase().replace(/[-_ ]/g, '');

/** The known name that `name` was most likely meant to be, if any is plausibly close. */
export function nearestName(name: string, known: Iterable<string>): string | undefined {
  const typed = comparable(name);
  let best: string | undefined;
  let bestScore = 0.5;
  for (const candidate of known) {
    const meant = comparable(candidate);
    const edits = distance(typed, meant) / Math.max(typed.length, meant.length, 1);
    const overlaps = Math.min(typed.length, meant.length) > 2 && (meant.includes(typed) || typed.includes(meant));
    // A part of a name is a fair guess, but a slip of the fingers is a better one.
    const score = overlaps ? Math.min(edits, 0.3 + edits / 10) : edits;
    if (score < bestScore || (score === bestScore && best === undefined)) [best, bestScore] = [candidate, score];
  }
  return best;
}

const LISTED_NAMES = 30;

/** The next step after an unknown name: the nearest known one, else the choices. */
export function suggestName(name: string, known: readonly string[]): string {
  const nearest = nearestName(name, known);
  if (nearest !== undefined) return `Did you mean "${nearest}"?`;
  if (known.length === 0) return 'There are none.';
  const more = known.length > LISTED_NAMES ? ` and ${known.length - LISTED_NAMES} more` : '';
  return `Known: ${known.slice(0, LISTED_NAMES).join(', ')}${more}.`;
}
