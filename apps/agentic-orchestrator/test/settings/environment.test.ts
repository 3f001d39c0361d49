import { expect, test, vi } from 'vitest';
import { mask } from '../../src/text/mask.ts';

test.each([
  ['postgres://troika:s3%2Fcret-99@db/shop', 's3%2Fcret-99 or s3/cret-99', '[masked] or [masked]'],
  ['postgres://troika:p@ss:w0rd/x@db/shop', 'p@ss:w0rd/x', '[masked]'],
  ['postgresql://db/shop?user=troika&password=hunter-22&sslmode=require', 'hunter-22', '[masked]'],
  ['postgres://troika:postgres@db/shop', 'postgres://troika:postgres@db/shop is postgres', '[masked] is postgres'],
  ['postgres://db/agentic_orchestrator_journal', 'agentic_orchestrator_journal', 'agentic_orchestrator_journal'],
])('with the database at %s, "%s" becomes "%s"', (url, text, masked) => {
  vi.stubEnv('AGENTIC_DATABASE_URL', url);
  expect(mask(text)).toBe(masked);
});
