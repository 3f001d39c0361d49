import { type Finding, suggestName } from '../validation/index.ts';
import type { DefinitionFile } from './definition-file.ts';
import { COMMON_ARGUMENTS, type Leaf, parametersOf } from './leaves.ts';
import type { Step } from './schema.ts';
import { toolName } from './tool-name.ts';

const MOST_STEPS = 100;

export const stepTarget = (step: Step): string => toolName(step.tool, [step.subcommand]);

/** Tools by name. Every step of a sequence in it names another of its tools, and none leads back. */
export type Toolset = ReadonlyMap<string, Leaf>;

interface Entry {
  leaf: Leaf;
  file: DefinitionFile;
}

function withUniqueNames(files: readonly DefinitionFile[], reserved: readonly string[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const file of files) {
    for (const leaf of file.leaves) {
      const first = entries.get(leaf.name)?.file.path;
      if (first === undefined && !reserved.includes(leaf.name)) {
        entries.set(leaf.name, { leaf, file });
        continue;
      }
      const clash = first === undefined ? 'is built in' : `is defined in both ${first} and ${file.path}`;
      const cause = `The tool "${leaf.name}" ${clash}.`;
      file.report({ path: [...leaf.location, 'name'], cause, suggestion: 'Rename or remove this one.' });
    }
  }
  return entries;
}

/** Checks sequences depth first, once each, and remembers how many commands each tool runs. */
class Linker {
  readonly linked = new Map<string, Leaf>();
  readonly #entries: Map<string, Entry>;
  readonly #commandCounts = new Map<string, number | undefined>();

  constructor(entries: Map<string, Entry>) {
    this.#entries = entries;
  }

  /** The number of commands, or undefined if the tool cannot be served. */
  link({ leaf, file }: Entry, trail: readonly string[] = []): number | undefined {
    if (this.#commandCounts.has(leaf.name)) return this.#commandCounts.get(leaf.name);
    let count: number | undefined = leaf.sequence ? 0 : 1;
    let { destructive } = leaf;
    for (const [index, step] of (leaf.sequence ?? []).entries()) {
      const found = this.#follow(step, leaf, [...trail, leaf.name], count ?? 0);
      if (typeof found !== 'number')
        file.report({ ...found, path: [...leaf.location, 'sequence', index, ...found.path] });
      count = typeof found === 'number' && count !== undefined ? count + found : undefined;
      if (this.linked.get(stepTarget(step))?.destructive) destructive = true;
    }
    this.#commandCounts.set(leaf.name, count);
    if (count !== undefined)
      this.linked.set(leaf.name, destructive === leaf.destructive ? leaf : { ...leaf, destructive });
    return count;
  }

  #follow(step: Step, owner: Leaf, trail: readonly string[], commandsSoFar: number): number | Finding {
    const name = stepTarget(step);
    const fault = (cause: string, suggestion: string, path: string[] = []): Finding => ({ path, cause, suggestion });
    const tooLong = fault(`A sequence may run at most ${MOST_STEPS} commands.`, 'Split it.');
    const target = this.#entries.get(name);
    if (!target)
      return fault(`The step needs "${name}", which is not on offer.`, suggestName(name, [...this.#entries.keys()]));
    if (trail.includes(name)) {
      return fault(
        `The sequence has a cycle: ${[...trail.slice(trail.indexOf(name)), name].join(' -> ')}.`,
        'Remove this step.',
      );
    }
    if (trail.length > MOST_STEPS) return tooLong;
    if (owner.readOnly && !target.leaf.readOnly)
      return fault(`"${name}" is not read-only.`, 'Remove "read_only" from the sequence.');

    const known = [...parametersOf(target.leaf).map((parameter) => parameter.name), ...COMMON_ARGUMENTS];
    const unknown = Object.keys(step.args ?? {}).find((argument) => !known.includes(argument));
    if (unknown !== undefined)
      return fault(`${name} has no argument "${unknown}".`, suggestName(unknown, known), ['args', unknown]);
    const count = this.link(target, trail);
    if (count === undefined) return fault(`The step needs "${name}", which has a problem.`, 'Fix that first.');
    return commandsSoFar + count > MOST_STEPS ? tooLong : count;
  }
}

/** Joins files into one set. Of two tools with one name the first serves; each fault is reported on its file. */
export function linkToolset(files: readonly DefinitionFile[], reserved: readonly string[] = []): Toolset {
  const entries = withUniqueNames(files, reserved);
  const linker = new Linker(entries);
  const usable = [...entries.values()].filter((entry) => linker.link(entry) !== undefined);
  return new Map(usable.map(({ leaf }) => [leaf.name, linker.linked.get(leaf.name) ?? leaf]));
}
