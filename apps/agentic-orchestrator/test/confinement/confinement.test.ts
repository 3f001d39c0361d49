import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { confine, installDependencies, sandboxStatus } from '../../src/confinement/index.ts';
import { linkModules } from '../../src/confinement/link-modules.ts';
import { checkout, isConfined } from '../review/checkouts.ts';
import { startRegistry } from './registry.ts';

async function open(folder, options) {
  const confinement = await confine(folder, options);
  onTestFinished(() => confinement.close());
  return confinement;
}

afterEach(() => vi.unstubAllEnvs());

describe('a command', () => {
  it("gets none of the user's variables, and a home of its own", async () => {
    vi.stubEnv('GITHUB_TOKEN', 'private-text');
    vi.stubEnv('HTTPS_PROXY', 'http://private-text@127.0.0.1:1');
    const confinement = await open(tempFolder());
    const { output } = await confinement.run('env');
    expect(output).not.toContain('private-text');
    expect(output).toContain(`HOME=${confinement.scratch}`);
  });

  it('reports a time-out, and rejects when cancelled', async () => {
    const confinement = await open(tempFolder());
    expect(await confinement.run('sleep 600', { timeoutMs: 50 })).toMatchObject({ code: null, timedOut: true });
    await expect(confinement.run('sleep 600', { signal: AbortSignal.timeout(50) })).rejects.toThrow();
  });

  it.runIf(isConfined)('sees toolchains under the home folder, but not its secrets or the checkout', async () => {
    const home = tempFolder({
      '.ssh/id': 'private-text',
      '.tool/token': 'private-text',
      '.tool/bin/greet': '#!/bin/sh\necho hello',
      'project/bin/.env': 'private-text',
    });
    chmodSync(join(home, '.tool/bin/greet'), 0o755);
    vi.stubEnv('HOME', home);
    vi.stubEnv('PATH', [join(home, '.tool/bin'), home, join(home, 'project/bin'), process.env.PATH].join(delimiter));
    const confinement = await open(tempFolder(), { hidden: [join(home, 'project')] });
    const { output } = await confinement.run(
      `greet; cat ${home}/.ssh/id ${home}/.tool/token ${home}/project/bin/.env 2>/dev/null`,
    );
    expect(output).toBe('hello');
  });

  it.runIf(isConfined)('has no network', async () => {
    const registry = await startRegistry([]);
    const { code } = await (await open(tempFolder())).run(`node -e "fetch('${registry.url}')"`);
    expect([code, registry.requests.length]).toEqual([1, 0]);
  });
});

it.runIf(process.platform === 'linux')('refuses without a sandbox, until the environment waives it', async () => {
  vi.stubEnv('PATH', tempFolder());
  vi.stubEnv('AGENTIC_SANDBOX', '');
  await expect(confine(tempFolder())).rejects.toMatchObject({
    code: 'NO_SANDBOX',
    next: expect.stringMatching(/apt install.*AGENTIC_SANDBOX=none/),
  });
  expect((await sandboxStatus()).state).toBe('missing');
  vi.stubEnv('AGENTIC_SANDBOX', 'off');
  await expect(confine(tempFolder())).rejects.toThrow('AGENTIC_SANDBOX is "off"');
  vi.stubEnv('AGENTIC_SANDBOX', 'none');
  expect((await sandboxStatus()).state).toBe('waived');
  expect((await (await open(tempFolder())).run('echo ran')).output).toBe('ran');
});

describe('installing', () => {
  async function project() {
    const registry = await startRegistry(['first', 'second']);
    const repository = checkout({
      '.gitignore': 'log',
      '.npmrc': `registry=${registry.url}`,
      'package.json': { dependencies: { first: '1.0.0' } },
    });
    const confinement = await open(repository.worktree.workTree);
    const install = (options) => installDependencies(confinement, { ...repository, base: 'main', ...options });
    return { ...repository, registry, confinement, install };
  }

  it("runs the base's install scripts, once, into a place that commands cannot write", async () => {
    const { install, confinement, registry, path } = await project();
    await Promise.all([install(), install()]);
    expect(registry.requests.filter(({ url }) => url.endsWith('.tgz'))).toHaveLength(1);
    expect(existsSync(path('node_modules/first/built'))).toBe(true);
    expect((await confinement.run(`node -p "require('first')"`)).output).toBe('first');
    if (isConfined) expect((await confinement.run('echo >node_modules/first/index.js')).code).not.toBe(0);
  });

  it("takes a changed manifest to the base's registry, with no scripts and no token, and updates the lockfile", async () => {
    const { install, write, path, registry } = await project();
    const other = await startRegistry(['first', 'second']);
    vi.stubEnv('HOME', tempFolder({ '.npmrc': `${registry.url.slice('http:'.length)}:_authToken=${'private-text'}` }));
    write({
      '.npmrc': `registry=${other.url}`,
      'package-lock.json': {},
      'package.json': { dependencies: { first: '1.0.0', second: '1.0.0' } },
    });
    expect(await install()).toContain('--ignore-scripts');
    expect(readdirSync(path('node_modules/second'))).toEqual(['index.js', 'package.json']);
    expect(other.requests).toEqual([]);
    expect(registry.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    expect(readFileSync(path('package-lock.json'), 'utf8')).toContain('node_modules/second');
  });

  it('names the package that cannot be had', async () => {
    const { install, write } = await project();
    write({ 'package.json': { dependencies: { absent: '1.0.0' } } });
    await expect(install()).rejects.toMatchObject({
      code: 'INSTALL_FAILED',
      message: expect.stringContaining('absent'),
    });
  });
});

it("links a workspace's packages to the copy's own code, and never writes through a link", () => {
  const source = tempFolder({
    'lib/code': 'old',
    'node_modules/@scope/dep/code': 'dep',
    'app/node_modules/dep/code': '',
  });
  symlinkSync('../../lib', join(source, 'node_modules/@scope/lib'));
  const [target, elsewhere] = [tempFolder({ 'lib/code': 'new' }), tempFolder({ 'node_modules/kept': '' })];
  symlinkSync(elsewhere, join(target, 'app'));
  linkModules(
    source,
    target,
    new Map([
      ['package.json', ''],
      ['app/package.json', ''],
    ]),
  );
  expect(readFileSync(join(target, 'node_modules/@scope/lib/code'), 'utf8')).toBe('new');
  expect(readFileSync(join(target, 'node_modules/@scope/dep/code'), 'utf8')).toBe('dep');
  expect(readdirSync(join(elsewhere, 'node_modules'))).toEqual(['kept']);
});
