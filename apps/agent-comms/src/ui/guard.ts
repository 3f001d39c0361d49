import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { TroikaError } from '@troika-mcp/core/validation';

/** Any port will do, since a forwarded one may differ from ours. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser itself then refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

export const SAFETY_HEADERS = {
  'content-security-policy': CONTENT_POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** Keeps out other sites, also one whose name has been pointed at the loopback address. */
export function requireOwnSite({ host = '', origin }: IncomingHttpHeaders): void {
  if (!LOOPBACK_HOST.test(host)) throw new TroikaError('FORBIDDEN', 'The host must be 127.0.0.1 or localhost.');
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new TroikaError('FORBIDDEN', 'Requests from other sites are refused.');
  }
}

/** Keeps out the machine's other users. It is no cookie, because a cookie goes to every port of the host. */
export function requireToken({ authorization = '' }: IncomingHttpHeaders, token: string): void {
  const [given, wanted] = [Buffer.from(authorization), Buffer.from(`Bearer ${token}`)];
  if (given.length === wanted.length && timingSafeEqual(given, wanted)) return;
  throw new TroikaError('UNAUTHORIZED', 'This link is incomplete or from an earlier run.', {
    next: 'Open the one that "agent-comms ui" printed.',
  });
}
