import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { tempFolder } from '../../../testkit/src/folders.ts';
import { createRunner } from '../../src/process/index.ts';
import { findSandbox, systemPaths } from '../../src/sandbox/index.ts';
import { seatbeltArguments } from '../../src/sandbox/seatbelt.ts';

const sandbox = await findSandbox().catch((error) => {
  if (process.env.CI) throw error;
  console.warn(`Skipping the sandbox's tests. ${error.message}`);
});

/** Some builds of Node keep most of it in shared libraries. */
const NODE = [process.execPath, join(process.execPath, '../../lib')];

async function run(line, policy, cwd = '/') {
  const readable =
    policy.readable === 'everything' ? 'everything' : [...systemPaths(), ...NODE, ...(policy.readable ?? [])];
  const runner = createRunner({ wrapper: sandbox.wrapper({ writable: [], network: false, ...policy, readable }) });
  let output = '';
  const { code } = await runner.run({ argv: ['/bin/sh', '-c', line], cwd }, { onOutput: (chunk) => (output += chunk) });
  runner.close();
  return { code, output };
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(!sandbox)('a confined command', () => {
  it.each(['a list', 'everything'])('writes only where it may, when it can read %s', async (scope) => {
    const [work, other] = [tempFolder(), tempFolder({ note: 'kept' })];
    const readable = scope === 'everything' ? scope : [other];
    const { output } = await run(
      `echo a >made; cat ${other}/note; echo b >${other}/note`,
      { writable: [work], readable },
      work,
    );
    expect(output).toContain('kept');
    expect(readFileSync(join(work, 'made'), 'utf8')).toBe('a\n');
    expect(readFileSync(join(other, 'note'), 'utf8')).toBe('kept');
  });

  it('reads nothing off its list, even through a link', async () => {
    const [work, other] = [tempFolder(), tempFolder({ key: 'private-text' })];
    symlinkSync(other, join(work, 'link'));
    const { code, output } = await run(`cat link/key ${other}/key`, { writable: [work] }, work);
    expect(code).not.toBe(0);
    expect(output).not.toContain('private-text');
  });

  it('does not see hidden paths in a readable folder, but sees what is allowed inside them', async () => {
    const top = tempFolder({ open: 'one ', token: 'private-text', 'home/key': 'private-text', 'home/bin/tool': 'two' });
    const policy = { readable: [top, join(top, 'home/bin')], hidden: [join(top, 'home'), join(top, 'token')] };
    expect((await run('cat open token home/key home/bin/tool 2>/dev/null', policy, top)).output).toBe('one two');
  });

  it('finds a folder that was allowed by way of a link, whatever its name holds', async () => {
    const top = tempFolder({ 'real "1" 日本/note': 'found' });
    symlinkSync(join(top, 'real "1" 日本'), join(top, 'link'));
    const policy = { readable: [join(top, 'link'), join(top, 'absent')] };
    expect(await run(`cat ${top}/link/note`, policy)).toEqual({ code: 0, output: 'found' });
  });

  it('reaches a server only when it is given the network', async () => {
    const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const line = `'${process.execPath}' -e "fetch('http://127.0.0.1:${server.address().port}').then(r => console.log('' + r.status), () => console.log('cut'))"`;
    expect((await run(line, { network: true })).output).toBe('200\n');
    expect((await run(line, { network: false })).output).toBe('cut\n');
  });

  it.runIf(process.platform === 'linux')("cannot read another process's environment", async () => {
    const other = spawn('sleep', ['60'], { env: { PATH: process.env.PATH, MARK: 'private-text' } });
    onTestFinished(() => other.kill());
    const path = `/proc/${other.pid}/environ`;
    await expect.poll(() => readFileSync(path, 'utf8')).toContain('private-text');
    expect((await run(`cat ${path}`, { readable: 'everything' })).output).not.toContain('private-text');
  });

  it.runIf(process.platform === 'linux')('has no capabilities, even when root starts it', async () => {
    expect((await run('grep CapEff /proc/self/status', {})).output).toMatch(/^CapEff:\s0+\n$/);
  });

  it('ends when it is cancelled', async () => {
    const work = tempFolder();
    const runner = createRunner({
      wrapper: sandbox.wrapper({ writable: [work], readable: systemPaths(), network: false }),
    });
    const cancel = new AbortController();
    const exit = runner.run(
      { argv: ['sh', '-c', 'touch started; sleep 600'], cwd: work },
      { signal: cancel.signal, onOutput() {} },
    );
    await expect.poll(() => existsSync(join(work, 'started')), { timeout: 20_000 }).toBe(true);
    cancel.abort();
    expect((await exit).code).not.toBe(0);
    runner.close();
  });
});

describe.runIf(sandbox && process.platform === 'linux')("the host's sockets, when everything is readable", () => {
  const open = { readable: 'everything', network: true };

  async function listenAt(path) {
    const server = createServer().listen(path);
    onTestFinished(() => server.close());
    await once(server, 'listening');
    return path;
  }

  async function reaches(path, policy) {
    const script = `net.connect('${path}', () => process.exit(0)).on('error', (error) => console.log(error.code))`;
    return (await run(`'${process.execPath}' -e "${script}"`, policy)).output.trim() || 'connected';
  }

  it.each([
    ['XDG_RUNTIME_DIR', 'bus'],
    ['HOME', '.docker/desktop/s'],
    ['TMUX_TMPDIR', `tmux-${process.getuid?.()}/s`],
  ])('are out of reach in $%s/%s, unless their folder is writable', async (variable, name) => {
    const top = tempFolder({ [`${name}.pid`]: '' });
    vi.stubEnv(variable, top);
    const socket = await listenAt(join(top, name));
    expect(await reaches(socket, open)).toBe('ENOENT');
    expect(await reaches(socket, { ...open, writable: [dirname(socket)] })).toBe('connected');
  });

  it("are out of reach in /run, which is not the host's", async () => {
    const { code, output } = await run('stat -c %d /run', open);
    expect(code).toBe(0);
    expect(Number(output)).not.toBe(statSync('/run').dev);
  });

  it('include the SSH agent only without the network, and its end stops no command', async () => {
    const runtime = tempFolder();
    vi.stubEnv('XDG_RUNTIME_DIR', runtime);
    vi.stubEnv('SSH_AUTH_SOCK', await listenAt(join(runtime, 'agent')));
    expect(await reaches(process.env.SSH_AUTH_SOCK, open)).toBe('connected');
    expect(await reaches(process.env.SSH_AUTH_SOCK, { ...open, network: false })).toBe('ENOENT');

    const runner = createRunner({ wrapper: sandbox.wrapper({ ...open, writable: [] }) });
    rmSync(process.env.SSH_AUTH_SOCK);
    expect((await runner.run({ argv: ['true'], cwd: '/' }, { onOutput() {} })).code).toBe(0);
  });

  it('do not take with them a program that PATH reaches by a link among them, as with fnm', async () => {
    const [runtime, installed] = [tempFolder(), tempFolder({ 'bin/greet': '#!/bin/sh\necho hello' })];
    chmodSync(join(installed, 'bin/greet'), 0o755);
    symlinkSync(installed, join(runtime, 'shell'));
    vi.stubEnv('XDG_RUNTIME_DIR', runtime);
    vi.stubEnv('PATH', `${runtime}/shell/bin:${process.env.PATH}`);
    expect(await run('greet', open)).toEqual({ code: 0, output: 'hello\n' });
  });
});

describe.runIf(process.platform === 'linux')('without a working bubblewrap', () => {
  it('says how to install it', async () => {
    vi.stubEnv('PATH', tempFolder());
    await expect(findSandbox()).rejects.toMatchObject({
      code: 'NO_SANDBOX',
      next: expect.stringContaining('apt install'),
    });
  });

  it('passes on its complaint', async () => {
    const bin = tempFolder({ bwrap: '#!/bin/sh\necho "uid map: Permission denied" >&2; exit 1' });
    chmodSync(join(bin, 'bwrap'), 0o755);
    vi.stubEnv('PATH', bin);
    await expect(findSandbox()).rejects.toMatchObject({
      message: expect.stringContaining('uid map: Permission denied'),
      next: expect.stringContaining('user namespaces'),
    });
  });
});

it('keeps paths out of the text of a macOS profile', () => {
  const folder = join(tempFolder({ '") (allow default/file': '' }), '") (allow default');
  const [, profile, ...rest] = seatbeltArguments({ writable: [folder], readable: [], network: false });
  expect(profile).not.toMatch(/allow default|allow network/);
  expect(rest).toEqual(['-D', `PATH_0=${folder}`, '--']);
});
