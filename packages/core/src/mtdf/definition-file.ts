import { basename } from 'node:path';
import { type Finding, JsonFile, type Problem } from '../validation/index.ts';
import { contradictionsIn } from './contradictions.ts';
import { type Leaf, leavesOf } from './leaves.ts';
import { excessIn, MOST_GUIDANCE_VALUES, MOST_VALUES, oversizedMap } from './limits.ts';
import { definitionSchema, guidanceSchema } from './schema.ts';

export const GUIDANCE_FILE = 'tool_guidance.json';

/** Ahma's own tools have files too. Here they are built in. */
const BUILT_IN_FILES = ['await', 'status'];

export interface DefinitionFile {
  path: string;
  /** The definition's name, if it could be read. */
  name: string | undefined;
  leaves: Leaf[];
  problems: Problem[];
  /** Adds a problem that shows only beside other files. */
  report(finding: Finding): void;
}

export function isDefinitionName(fileName: string): boolean {
  const name = fileName.toLowerCase();
  return name.endsWith('.json') && !name.startsWith('.') && name !== GUIDANCE_FILE && !name.endsWith('.schema.json');
}

function leavesIn(json: JsonFile): Leaf[] {
  const fields = (json.value ?? {}) as Record<string, unknown>;
  const { name, tool_type } = fields;
  if (BUILT_IN_FILES.includes(name as string) && basename(json.file).toLowerCase() === `${name}.json`) return [];
  if (tool_type === 'livelog') {
    const suggestion = 'Define it as a command with "timeout_seconds": 0, and follow it with output or await.';
    json.report({ path: ['tool_type'], cause: 'Tools of type "livelog" are unsupported.', suggestion });
  }
  const oversized = oversizedMap(fields);
  if (oversized) json.report(oversized);
  const definition = json.check(definitionSchema);
  if (!definition) return [];
  const excess = excessIn(definition);
  for (const finding of excess ? [excess] : contradictionsIn(definition)) json.report(finding);
  return json.problems.length === 0 ? leavesOf(definition) : [];
}

/** Reads one definition. It runs nothing, and a file with any problem has no leaves. */
export function readDefinition(path: string, bytes: Uint8Array): DefinitionFile {
  // Ahma reads null so, and writes it for what is unset.
  const json = new JsonFile(path, bytes, { nullIsAbsent: true, mostValues: MOST_VALUES });
  const { name } = (json.value ?? {}) as Record<string, unknown>;
  return {
    path,
    name: typeof name === 'string' ? name : undefined,
    leaves: leavesIn(json),
    problems: json.problems,
    report: (finding) => json.report(finding),
  };
}

export function readGuidance(path: string, bytes: Uint8Array): { blocks: Record<string, string>; problems: Problem[] } {
  const json = new JsonFile(path, bytes, { mostValues: MOST_GUIDANCE_VALUES });
  return { blocks: json.check(guidanceSchema)?.guidance_blocks ?? {}, problems: json.problems };
}
