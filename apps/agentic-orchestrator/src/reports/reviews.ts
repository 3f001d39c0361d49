import type { Finding, ReviewOutput } from '../review/review-output.ts';
import type { Results } from '../run/results.ts';

export interface ReviewEntry {
  commit: string;
  /** False for an attempt that was repaired or thrown away. */
  current: boolean;
  quality_score: number;
  passed: boolean;
  findings: Finding[];
}

/** One for each commit: the whole review, or the checks alone where no model read it. The current one comes first. */
export function reviewsIn(results: Map<string, unknown>): ReviewEntry[] {
  const change = results.get('change') as Results['change'] | undefined;
  const byCommit = new Map<string, ReviewEntry>();
  for (const kind of ['measured', 'review']) {
    for (const [name, value] of results) {
      const [prefix, commit = ''] = name.split(':');
      if (prefix !== kind) continue;
      const { quality_score, passed, issues: findings } = value as ReviewOutput;
      byCommit.set(commit, { commit, current: commit === (change?.commit ?? commit), quality_score, passed, findings });
    }
  }
  return [...byCommit.values()].sort((a, b) => Number(b.current) - Number(a.current));
}
