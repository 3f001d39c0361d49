import { formatError, TroikaError } from '@troika-mcp/core/validation';
import { reportError } from '../logs/report-error.ts';
import { mask } from '../text/mask.ts';
import type { CallContext, Result } from './operation.ts';

/** Refusals that are nobody's fault, and what a run calls them. */
const STANDSTILLS: Record<string, string> = {
  NOT_ACCEPTED: 'waiting',
  BEHIND_LIVE: 'waiting',
  OLDER_THAN_LIVE: 'superseded',
  WRONG_BRANCH: 'skipped',
};

/** The last stage of a run. A commit that waits for a person, or has been overtaken, is no failure. */
export async function stagePull(pull: number, context: CallContext): Promise<Result> {
  const { deployPull } = await import('./deploy-pull.ts');
  return deployPull(pull, 'staging', context).catch(async (error: unknown) => {
    context.signal.throwIfAborted();
    const standstill = error instanceof TroikaError ? STANDSTILLS[error.code] : undefined;
    if (!standstill) await reportError(error, { pull });
    const summary = mask(standstill ? (error as Error).message : formatError(error));
    const data = { status: standstill ?? 'stopped', pr_number: pull, environment: 'staging', summary };
    return { ok: standstill !== undefined, verdict: data.status, data, text: `Staging: ${summary}` };
  });
}
