import { formatError } from '@troika-mcp/core/validation';
import { mask } from '../text/mask.ts';
import type { Result } from './operation.ts';

type Status = 'published' | 'dry_run' | 'waiting_for_review' | 'merged' | 'needs_answers' | 'unchanged' | 'stopped';

/** How one issue's run ended. A shared journal stores these. */
export interface Outcome {
  ok: boolean;
  data: { status: Status; [detail: string]: unknown };
  text: string;
}

export function stoppedBy(cause: unknown): Outcome {
  const error = mask(formatError(cause));
  return { ok: false, data: { status: 'stopped', error }, text: error };
}

export const labelOf = ({ data }: Outcome): string =>
  data.status.replaceAll('_', ' ') + (data.passed === false ? ', not passing' : '');

export function resultOfAll(runs: readonly (Outcome & { issue: number })[]): Result {
  const succeeded = runs.filter(({ ok }) => ok).length;
  return {
    ok: succeeded === runs.length,
    verdict: runs.length === 1 ? runs.map(labelOf).join() : `${succeeded} of ${runs.length} issues succeeded`,
    data: { runs: runs.map(({ issue, data }) => ({ issue_number: issue, ...data })) },
    text: runs.map((run) => `#${run.issue} ${labelOf(run)}\n${run.text}`).join('\n\n'),
  };
}
