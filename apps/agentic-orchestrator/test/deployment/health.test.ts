import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { environmentsSchema } from '../../src/deployment/environments.ts';
import { checkHealth, commitIdsIn } from '../../src/deployment/health.ts';
import { standingOf } from '../../src/deployment/ledger.ts';

async function check(handle, health = {}) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { staging } = environmentsSchema.parse({
    staging: {
      url: `http://127.0.0.1:${server.address().port}/shop/`,
      deploy: 'true',
      health: { attempts: 1, intervalSeconds: 0.01, stableSeconds: 0, ...health },
    },
  });
  return checkHealth(staging, undefined, new AbortController().signal);
}

test('an app may take some attempts to start', async () => {
  const paths = [];
  const slow = ({ url }, response) => response.writeHead(paths.push(url) < 3 ? 503 : 204).end();
  expect(await check(slow, { attempts: 3, status: 204, path: 'health' })).toBeUndefined();
  expect(paths).toEqual(['/shop/health', '/shop/health', '/shop/health']);
});

test.each([
  ['a redirect', (_, response) => response.writeHead(302, { location: '/' }).end(), {}, 'status 302 instead of 200'],
  ['other text', (_, response) => response.end('閉店'), { text: '開店' }, 'without the expected text'],
  ['silence', () => {}, { timeoutSeconds: 0.05 }, 'no reply within 0.05 s'],
  ['a cut connection', (_, response) => response.destroy(), {}, 'no reply ('],
])('%s is not health', async (_, handle, health, reason) => {
  expect(await check(handle, health)).toContain(reason);
});

test('an endless reply is read only so far', async () => {
  const flood = (_, response) => response.on('drain', () => response.write('x'.repeat(1e5))).write('開店'.repeat(1e5));
  expect(await check(flood, { text: '開店' })).toBeUndefined();
});

test('a commit id is found however a version page writes it', () => {
  const pages = ['ID', 'ID\r\n', '{"sha":"ID"}', 'v1.2.0-3-gID', '1.2.0+ID', '<p>build_ID</p>'];
  const id = fc.stringMatching(/^[0-9a-fA-F]{7,40}$/);
  fc.assert(
    fc.property(id, fc.constantFrom(...pages), (text, page) => {
      expect(commitIdsIn(page.replace('ID', text))).toEqual([text.toLowerCase()]);
    }),
    { seed: 1 },
  );
});

test.each([
  ['healthy', ['inactive', 'success', 'in_progress']],
  ['healthy', ['inactive']],
  ['failed', ['inactive', 'failure']],
  ['failed', ['inactive', 'in_progress']],
  ['failed', ['in_progress', 'error']],
  ['open', ['in_progress']],
  ['open', []],
])('a deployment is %s after %j, newest first', (expected, states) => {
  const now = new Date();
  const statuses = states.map((state, age) => ({ id: 9 - age, state, description: '', created_at: now.toISOString() }));
  expect(standingOf(now.toISOString(), statuses, now.getTime()).state).toBe(expected);
});

test.each([
  [{ url: 'shop.example' }, 'http(s) URL'],
  [{ url: 'https://me:word@shop.example' }, 'no password'],
  [{ deploy: { workflow: 'deploy.yml', inputs: {} } }, 'Pass {commit}'],
  [{ secrets: ['GITHUB_TOKEN'] }, 'reserved'],
])('the settings %j are refused', (settings, message) => {
  const staging = { url: 'https://shop.example', deploy: 'true', ...settings };
  expect(environmentsSchema.safeParse({ staging }).error?.message).toContain(message);
});
