import { formatReview, REGENERATE_BELOW } from '../../review/index.ts';
import type { ReviewOutput } from '../../review/review-output.ts';
import { tagged } from '../../text/prompt-parts.ts';
import type { Task } from './dag.ts';

/** One round of work for CodeGen. Round 0 is the first attempt, and each later one is a repair. */
export interface Assignment {
  round: number;
  /** The commit that the round builds on. */
  from: string;
  tasks: Task[];
  /** Said to every task. */
  remark?: string | undefined;
}

export interface Reviewed {
  round: number;
  commit: string;
  review: ReviewOutput;
}

export function singleTask(id: string, title: string, instructions: string): Task {
  return { id, title, instructions, dependencies: [], hours: 1 };
}

export function assignWork(plan: Task[], start: string, failed?: Reviewed): Assignment {
  if (!failed) return { round: 0, from: start, tasks: plan };
  const round = failed.round + 1;
  const findings = tagged('review', formatReview(failed.review));
  if (failed.review.quality_score < REGENERATE_BELOW) {
    const remark = `An earlier attempt was thrown away after this review. Avoid its faults.\n${findings}`;
    return { round, from: start, tasks: plan, remark };
  }
  const instructions = `The work so far is in place, and did not pass review. Fix the causes, not the checks.\n${findings}`;
  return { round, from: failed.commit, tasks: [singleTask('repair', 'Fix the findings of the review', instructions)] };
}

/** The final word on a reviewed change. A change that is out of repairs is still published, marked as not passing. */
export function verdictOn({ round, review }: Reviewed, repairs: number): 'publish' | 'repair' {
  return review.passed || round >= repairs ? 'publish' : 'repair';
}
