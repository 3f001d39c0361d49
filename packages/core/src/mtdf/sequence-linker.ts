import { type Finding, PROBLEMS_PER_FILE, suggestName } from '../validation/index.ts';
import type { DefinitionFile } from './definition-file.ts';
import { COMMON_ARGUMENTS, type Leaf, parametersOf } from './leaves.ts';
import type { Step } from './schema.ts';
import { toolName } from './tool-name.ts';

const MOST_COMMANDS = 100;

export const stepTarget = (step: Step): string => toolName(step.tool, [step.subcommand]);

export interface Declared {
  leaf: Leaf;
  file: DefinitionFile;
}

/** A tool that can be served, and how many commands one call of it runs. */
interface Linked {
  leaf: Leaf;
  commands: number;
}

const fault = (cause: string, suggestion: string, path: string[] = []): Finding => ({ path, cause, suggestion });
const TOO_LONG = fault(`A sequence may run at most ${MOST_COMMANDS} commands.`, 'Split it.');

function argumentFault(step: Step, target: Leaf): Finding | undefined {
  const known = [...parametersOf(target).map((parameter) => parameter.name), ...COMMON_ARGUMENTS];
  const unknown = Object.keys(step.args ?? {}).find((argument) => !known.includes(argument));
  if (unknown === undefined) return undefined;
  return fault(`${target.name} has no argument "${unknown}".`, suggestName(unknown, known), ['args', unknown]);
}

/** Follows each sequence's steps to their tools, depth first and once, and reports each fault on its file. */
export class SequenceLinker {
  readonly #declared: ReadonlyMap<string, Declared>;
  readonly #judged = new Map<string, Linked | undefined>();

  constructor(declared: ReadonlyMap<string, Declared>) {
    this.#declared = declared;
  }

  /** Undefined if the tool cannot be served. `trail` names the sequences that lead to it. */
  link(tool: Declared, trail: readonly string[] = []): Linked | undefined {
    const { name, sequence } = tool.leaf;
    if (!sequence) return { leaf: tool.leaf, commands: 1 };
    if (!this.#judged.has(name)) this.#judged.set(name, this.#linkSteps(tool, sequence, [...trail, name]));
    return this.#judged.get(name);
  }

  #linkSteps({ leaf, file }: Declared, steps: Step[], trail: readonly string[]): Linked | undefined {
    let { destructive } = leaf;
    let commands = 0;
    let isSound = true;
    for (const [index, step] of steps.entries()) {
      const found = this.#follow(step, leaf, trail, MOST_COMMANDS - commands);
      if ('cause' in found) {
        file.report({ ...found, path: [...leaf.location, 'sequence', index, ...found.path] });
        if (found === TOO_LONG || file.problems.length >= PROBLEMS_PER_FILE) return undefined;
        isSound = false;
      } else {
        commands += found.commands;
        if (found.leaf.destructive) destructive = true;
      }
    }
    return isSound ? { leaf: { ...leaf, destructive }, commands } : undefined;
  }

  #follow(step: Step, owner: Leaf, trail: readonly string[], commandsLeft: number): Linked | Finding {
    const name = stepTarget(step);
    const target = this.#declared.get(name);
    if (!target) {
      return fault(`The step needs "${name}", which is not on offer.`, suggestName(name, [...this.#declared.keys()]));
    }
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(' -> ');
      return fault(`The sequence has a cycle: ${cycle}.`, 'Remove this step.');
    }
    if (trail.length > MOST_COMMANDS) return TOO_LONG;
    if (owner.readOnly && !target.leaf.readOnly) {
      return fault(`"${name}" is not read-only.`, 'Remove "read_only" from the sequence.');
    }
    const wrongArgument = argumentFault(step, target.leaf);
    if (wrongArgument) return wrongArgument;
    const linked = this.link(target, trail);
    if (!linked) return fault(`The step needs "${name}", which has a problem.`, 'Fix that first.');
    return linked.commands > commandsLeft ? TOO_LONG : linked;
  }
}
