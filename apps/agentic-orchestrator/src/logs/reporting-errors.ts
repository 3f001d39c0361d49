import type { Fields } from './log.ts';

/** Does `work`, and reports what it throws unless it was cancelled. Masking and Sentry are loaded only then. */
export async function reportingErrors<Result>(
  cancelled: AbortSignal,
  tags: Fields,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!cancelled.aborted) await (await import('./report-error.ts')).reportError(error, tags);
    throw error;
  }
}
