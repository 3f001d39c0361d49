import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { findSandbox } from '@troika-mcp/core/sandbox';
import { tempFolder } from '@troika-mcp/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BOTH_PATHS, idIn, project, sh } from './project.ts';

const hasSandbox = await findSandbox().then(
  () => true,
  () => false,
);

describe.runIf(hasSandbox || process.env.CI).each(BOTH_PATHS)('--sandbox (needs bubblewrap) with %s', (_, flags) => {
  test('allows writes to the workspace, a temporary folder and declared caches only', async () => {
    const outside = tempFolder();
    const place = project({
      'tools/sh.json': sh,
      'tools/cached.json': { ...sh, name: 'cached', caches: ['$CACHE_HOME/sub', '$UNSET/x'] },
    });
    place.env.CACHE_HOME = outside;
    const client = await place.serve('--sandbox', ...flags);
    const canWrite = async (tool, path) => !(await client.call(tool, { script: `touch "${path}"` })).isError;
    expect(await canWrite('sh_wait', 'inside')).toBe(true);
    expect(await canWrite('sh_wait', '$TMPDIR/x')).toBe(true);
    expect(await canWrite('cached_wait', `${outside}/sub/x`)).toBe(true);
    expect(await canWrite('cached_wait', `${outside}/x`)).toBe(false);
    expect(await canWrite('sh_wait', `${outside}/sub/y`)).toBe(false);
    expect([join(place.root, 'inside'), `${outside}/sub/x`, `${outside}/x`].map(existsSync)).toEqual([
      true,
      true,
      false,
    ]);
  });

  test('names a cache in its variable, unless the user has, and makes that one writable', async () => {
    const [usual, chosen] = [tempFolder(), tempFolder()];
    const cache_env = { STORE: ['$UNSET/store', `${usual}/first`, `${usual}/second`] };
    const place = project({ 'tools/sh.json': { ...sh, cache_env } });
    const fill = () => place.cli('--sandbox', ...flags, 'call', 'sh_wait', '--script', 'touch "$STORE/x"');
    await fill();
    place.env.STORE = chosen;
    await fill();
    expect([`${usual}/first/x`, `${usual}/second`, `${chosen}/x`].map(existsSync)).toEqual([true, false, true]);
  });

  test('runs in the working directory, with its input, and reports the status', async () => {
    const feed = {
      name: 'feed',
      description: '',
      command: 'sh',
      synchronous: true,
      subcommand: [{ name: 'default', description: '', options: [{ name: 'text', type: 'string', stdin: true }] }],
    };
    const { serve, root } = project({ 'tools/feed.json': feed, 'sub/file': '' });
    const reply = await (await serve('--sandbox', ...flags)).call('feed', {
      text: 'pwd; exit 5',
      working_directory: 'sub',
    });
    expect(reply.text.replace(/ in .*/, '')).toBe(`feed: exit 5\n${root}/sub`);
  });

  test('keeps the network, unless --no-network is given', async () => {
    const server = createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await expect.poll(() => server.address()).not.toBeNull();
    const script = `node -e "fetch('http://127.0.0.1:${server.address().port}')"`;
    const { cli } = project();
    expect((await cli('--sandbox', ...flags, 'call', 'sh_wait', '--script', script)).status).toBe(0);
    expect((await cli('--no-network', ...flags, 'call', 'sh_wait', '--script', script)).stdout).toContain(
      'ECONNREFUSED',
    );
  });

  test('a confined job can be cancelled', async () => {
    const { serve, root } = project();
    const client = await serve('--sandbox', ...flags);
    const id = idIn(await client.call('sh_run', { script: 'echo up; exec flock lock sleep 600' }));
    const isLocked = () => spawnSync('flock', ['-n', join(root, 'lock'), 'true']).status !== 0;
    await client.call('await', { until: 'up' });
    expect((await client.call('cancel', { id })).text).toMatch(/^sh_run: cancelled/);
    await expect.poll(isLocked).toBe(false);
  });
});

test.runIf(process.platform === 'linux')('without a working sandbox the server says so and runs nothing', async () => {
  const place = project({
    'tools/touch.json': { name: 'touch', description: '', command: '/usr/bin/touch', synchronous: true },
  });
  place.env.PATH = tempFolder();
  const client = await place.serve('--sandbox');
  const reply = await client.call('touch', { args: ['ran'] });
  for (const text of [reply.text, client.instructions, client.stderr])
    expect(text).toMatch(/NO_SANDBOX.*Install bubblewrap/);
  expect(existsSync(join(place.root, 'ran'))).toBe(false);
});
