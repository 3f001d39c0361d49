import { failureOf } from '../run/failure.ts';
import { variable } from '../settings/environment.ts';
import { type Fields, log } from './log.ts';

/** For an error at the place where it is handled for good: the log, and Sentry if it is set. It never throws. */
export async function reportError(error: unknown, tags: Fields): Promise<void> {
  const failure = failureOf(error);
  log('error', 'error', { ...tags, code: failure.code, message: failure.message });
  const dsn = variable('SENTRY_DSN');
  if (!dsn) return;
  const { sendToSentry } = await import('./sentry.ts');
  const trouble = await sendToSentry(dsn, failure, tags);
  if (trouble) log('warning', 'sentry-failed', { message: trouble });
}
