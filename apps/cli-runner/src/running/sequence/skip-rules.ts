import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Step } from '@troika-mcp/core/mtdf';

function reasonToSkip(step: Step, cwd: string): string | undefined {
  const { skip_if_file_exists: present, skip_if_file_missing: missing } = step;
  if (present !== undefined && existsSync(resolve(cwd, present))) return `${present} exists`;
  if (missing !== undefined && !existsSync(resolve(cwd, missing))) return `${missing} is missing`;
  return undefined;
}

/** Judges a nested sequence once, on entering it: its first command may change the file that the rule looks at. */
export class SkipRules {
  #entered = new Map<Step, string | undefined>();

  /** Why the next command is skipped, if it is. `conditions` are its own step and those around it. */
  reasonFor(conditions: readonly Step[], cwd: string): string | undefined {
    const judge = (step: Step): string | undefined =>
      this.#entered.has(step) ? this.#entered.get(step) : reasonToSkip(step, cwd);
    this.#entered = new Map(conditions.map((step) => [step, judge(step)]));
    return [...this.#entered.values()].find(Boolean);
  }
}
