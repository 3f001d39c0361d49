import { parseArguments } from '@troika-mcp/core/mcp';
import { type Arguments, type Leaf, type Step, stepTarget, type Toolset } from '@troika-mcp/core/mtdf';
import { inputOf } from '../arguments.ts';

/** One command of a sequence, with nested sequences unrolled. */
export interface PlannedStep {
  leaf: Leaf;
  args: Arguments;
  /** Its own step and those around it, any of which may skip it. */
  conditions: Step[];
  delayMs: number;
}

/** Validates every step's arguments before any runs. The caller's arguments go to each step that takes them. */
export function unroll(sequence: Leaf, given: Arguments, toolset: Toolset, around: Step[] = []): PlannedStep[] {
  const { timeout_seconds: _wholeJob, ...shared } = given;
  return (sequence.sequence ?? []).flatMap((step, index) => {
    const leaf = toolset.get(stepTarget(step)) as Leaf;
    const input = inputOf(leaf);
    const inherited = Object.entries(shared).filter(([name]) => Object.hasOwn(input.shape, name));
    const args = parseArguments({ name: leaf.name, input }, { ...Object.fromEntries(inherited), ...step.args });
    const conditions = [...around, step];
    const steps = leaf.sequence ? unroll(leaf, args, toolset, conditions) : [{ leaf, args, conditions, delayMs: 0 }];
    return steps.map((each, inner) => (inner === 0 && index > 0 ? { ...each, delayMs: sequence.stepDelayMs } : each));
  });
}
