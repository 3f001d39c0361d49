import { errnoOf, TroikaError } from '@troika-mcp/core/validation';
import { countIn, withRetries } from '../retry/with-retries.ts';

/** For all attempts together. */
const PATIENCE_MS = 10_000;
/** After any other break the message may have arrived. */
const NEVER_CONNECTED = ['ECONNREFUSED', 'EAI_AGAIN', 'ENETUNREACH', 'EHOSTUNREACH'];

const failure = (what: string): TroikaError => new TroikaError('WEBHOOK_FAILED', `The webhook ${what}.`);
const causeOf = (error: unknown): string | undefined => errnoOf((error as Error).cause);

function pauseAfter(error: unknown, backoffMs: number): number | undefined {
  if (!(error instanceof Response)) return NEVER_CONNECTED.includes(causeOf(error) ?? '') ? backoffMs : undefined;
  if (error.status < 500 && error.status !== 429) return undefined;
  const pauseMs = (countIn(error.headers.get('retry-after')) ?? backoffMs / 1000) * 1000;
  return pauseMs < PATIENCE_MS ? pauseMs : undefined;
}

/** Posts a message as Slack's incoming webhooks take it. The URL is a secret, so no failure repeats another's words. */
export async function postToWebhook(url: string, text: string, cancelled: AbortSignal): Promise<void> {
  if (!/^https?:\/\/[^/@]+(?:\/|$)/i.test(url) || !URL.canParse(url)) {
    throw failure('is not set to an http(s) URL without a user name: check AGENTIC_WEBHOOK_URL');
  }
  const timeUp = AbortSignal.timeout(PATIENCE_MS);
  const signal = AbortSignal.any([cancelled, timeUp]);
  const headers = { 'content-type': 'application/json' };
  const body = JSON.stringify({ text, unfurl_links: false });
  const attempt = async (): Promise<void> => {
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    await response.body?.cancel();
    if (!response.ok) throw response;
  };
  try {
    await withRetries(attempt, { signal, pauseAfter });
  } catch (error) {
    cancelled.throwIfAborted();
    if (error instanceof Response) throw failure(`answered ${error.status}`);
    if (timeUp.aborted) throw failure(`took no message in ${PATIENCE_MS / 1000} s`);
    throw failure(`could not be reached (${causeOf(error) ?? 'no connection'})`);
  }
}
