import type { Task } from '../agents/coordinator/dag.ts';
import type { Merged, TaskResult } from '../agents/coordinator/dispatch.ts';
import type { Analysis } from '../agents/issue/issue-agent.ts';
import type { Description } from '../agents/pr/describe-change.ts';
import type { Rule } from '../escalation/rules.ts';
import type { ReviewOutput } from '../review/review-output.ts';

/** The run's work so far, as one commit on its start. */
export interface Change {
  round: number;
  commit: string;
  /** CodeGen's summaries. */
  notes: string[];
  /** What it touches that no agent may. */
  protectedPaths: string[];
}

/** All that a run keeps in the journal, by name. These are stored: add to them, and change none. */
export interface Results {
  analysis: Analysis;
  labelled: true;
  plan: Task[];
  [task: `task:${string}`]: TaskResult;
  [round: `merged:${number}`]: Merged;
  change: Change;
  /** What the checks measured. */
  [subject: `measured:${string}`]: ReviewOutput;
  /** The same, with the model's reading. */
  [subject: `review:${string}`]: ReviewOutput;
  [commit: `description:${string}`]: Description;
  /** For `show`. Whether one has been sent is read from GitHub. */
  [comment: `escalation:${number}`]: { rule: Rule; url: string };
  pull: { number: number; url: string };
}

/** The commit that a result is of no use without. */
export function commitIn(name: keyof Results, result: unknown): string | undefined {
  if (name.startsWith('merged:')) return (result as Merged).head;
  return name === 'change' || name.startsWith('task:') ? (result as Change | TaskResult).commit : undefined;
}
