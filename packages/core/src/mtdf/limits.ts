import type { Finding } from '../validation/index.ts';
import type { Definition, Subcommand } from './schema.ts';

export const MOST_VALUES = 100_000;
export const MOST_GUIDANCE_VALUES = 10_000;
const MAP_CHARACTERS = 100_000;
const MOST_SUBCOMMANDS = 2000;
const MOST_INHERITED = 8_000_000;

/** Each subcommand repeats what stands above it, so a small file could describe more than memory holds. */
export function excessIn(definition: Definition): Finding | undefined {
  let subcommands = 0;
  let inherited = 0;
  const measure = ({ subcommand: children = [], ...own }: Definition | Subcommand, above: number): void => {
    if (children.length === 0) return;
    const handedDown = above + JSON.stringify(own).length;
    subcommands += children.length;
    inherited += children.length * handedDown;
    for (const child of children) measure(child, handedDown);
  };
  measure(definition, 0);
  const excess = (cause: string): Finding => ({ path: ['subcommand'], cause, suggestion: 'Split the file.' });
  if (subcommands > MOST_SUBCOMMANDS) return excess(`There are more than ${MOST_SUBCOMMANDS} subcommands.`);
  if (inherited > MOST_INHERITED) return excess(`The subcommands inherit more than ${MOST_INHERITED} characters.`);
  return undefined;
}

/** Checked before the schema, which stops at the first fault in a long list but not in a map. */
export function oversizedMap(fields: Record<string, unknown>): Finding | undefined {
  const key = ['env', 'cache_env', 'hints'].find((name) => JSON.stringify(fields[name] ?? {}).length > MAP_CHARACTERS);
  if (key === undefined) return undefined;
  return { path: [key], cause: `"${key}" is longer than ${MAP_CHARACTERS} characters.`, suggestion: 'Shorten it.' };
}
