import { TroikaError } from '@troika-mcp/core/validation';
import type { CallContext, Result } from '../operations/operation.ts';
import { findTarget } from '../run/session.ts';
import { variable } from '../settings/environment.ts';
import { mask } from '../text/mask.ts';
import { readHistory } from './history.ts';
import { historyText } from './history-text.ts';
import { kpiText } from './kpi-text.ts';
import { collectKpis } from './kpis.ts';
import type { Period } from './periods.ts';

type Reader = Pick<CallContext, 'workspace' | 'store'>;

/** Outside any repository there is still the whole journal to report on. */
export async function repositoryAt(workspace: string | undefined): Promise<string | undefined> {
  try {
    return (await findTarget(workspace)).key;
  } catch (error) {
    if (error instanceof TroikaError && error.code === 'NO_REPOSITORY' && !variable('GITHUB_REPOSITORY'))
      return undefined;
    throw error;
  }
}

export async function reportKpis(period: Period, ofAll: boolean, { workspace, store }: Reader): Promise<Result> {
  const [journal, repository] = await Promise.all([store(), ofAll ? undefined : repositoryAt(workspace)]);
  const kpis = await collectKpis(journal, period, repository);
  return { ok: true, verdict: `last ${period}`, data: kpis, text: kpiText(kpis) };
}

export async function showRun(issue: number, run: number | undefined, { workspace, store }: Reader): Promise<Result> {
  const [journal, target] = await Promise.all([store(), findTarget(workspace)]);
  const stored = await readHistory(journal, target.key, issue, run);
  // A model's findings are stored as it wrote them.
  const history = JSON.parse(JSON.stringify(stored), (_key, value) =>
    typeof value === 'string' ? mask(value) : value,
  );
  return { ok: true, verdict: history.state, data: history, text: historyText(history) };
}
