import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { connectRealClient } from '@troika-mcp/testkit';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BOTH_PATHS, held, idIn, project, sh } from './project.ts';

const text = (name, more) => ({ name, type: 'string', ...more });
const tool = (name, command, leaf, more) => ({
  name,
  description: name,
  command,
  synchronous: true,
  subcommand: [{ name: 'default', description: name, ...leaf }],
  ...more,
});

const files = {
  'tools/sh.json': sh,
  'tools/say.json': tool('say', 'node -p JSON.stringify(process.argv.slice(1))', {
    end_of_options: true,
    positional_args: [{ name: 'words', type: 'array' }],
  }),
  'tools/show.json': tool('show', 'cat', {
    options: [text('input', { stdin: true })],
    positional_args: [text('file', { format: 'path' })],
  }),
  'tools/gone.json': tool('gone', 'no-such-program', {}, { install_instructions: 'Get it from the shop.' }),
  'tools/note.json': tool('note', 'ls -l', { positional_args: [text('body', { file_arg: true })] }),
  'tools/greet.json': tool('greet', 'printenv GREETING', {}, { env: { GREETING: "it's $HOME" } }),
  'src/a.txt': 'inside',
};

describe.each(BOTH_PATHS)('%s', (_, flags) => {
  const serve = () => project(files).serve(...flags);

  test('the verdict comes from the exit status alone', async () => {
    const client = await serve();
    const run = (script) => client.call('sh_wait', { script });
    expect(await run('echo error: all is well')).toEqual({
      text: expect.stringMatching(/^sh_wait: exit 0 in [\d.]+ m?s\nerror: all is well$/),
      isError: false,
    });
    expect(await run('echo bad >&2; exit 1')).toEqual({
      text: expect.stringMatching(/^sh_wait: exit 1 in .*\nbad$/),
      isError: true,
    });
    expect(await run('kill -SEGV $$')).toEqual({
      text: expect.stringMatching(/^sh_wait: signal SIGSEGV in /),
      isError: true,
    });
  });

  test('values arrive byte for byte', async () => {
    const client = await serve();
    const word = fc
      .array(fc.constantFrom("'", '"', '\n', '$(id)', ';', '*', '日本語', '\\', ' ', '-', '%s'))
      .map((pieces) => pieces.join(''));
    const property = fc.asyncProperty(fc.array(word, { minLength: 5, maxLength: 12 }), async (words) => {
      expect(JSON.parse((await client.call('say', { words })).text.split('\n')[1])).toEqual(words);
    });
    await fc.assert(property, { seed: 1, numRuns: 8, examples: [[['', 'a', '']]] });
  });

  test('a command that reads its input gets the given text or EOF, never the protocol', async () => {
    const client = await serve();
    const [empty, given] = await Promise.all([client.call('show'), client.call('show', { input: 'a\n日本' })]);
    expect(empty.text).toMatch(/^show: exit 0 in [^\n]*$/);
    expect(given.text).toMatch(/\na\n日本$/);
  });

  test('git neither pages nor waits for an editor', async () => {
    const { root, serve } = project(files);
    execFileSync('git', ['init', '-q'], { cwd: root });
    const script = 'git add -A && git -c core.editor=vi -c user.name=t -c user.email=t@example.com commit';
    expect((await (await serve(...flags)).call('sh_wait', { script })).text).toMatch(
      /exit 1 [\s\S]*empty commit message/,
    );
  });

  test('paths, variables and temporary files', async () => {
    const client = await serve();
    expect((await client.call('show', { working_directory: 'src', file: 'a.txt' })).text).toMatch(/\ninside$/);
    expect(await client.call('show', { file: '/etc/passwd' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('"file" is outside the allowed workspace'),
    });
    expect((await client.call('show', { working_directory: 'none' })).text).toMatch(/none is not a folder/);
    expect((await client.call('greet')).text).toMatch(/\nit's \$HOME$/);
    const [, path] = /^-rw------- .* 3 .* (\/\S+)$/m.exec((await client.call('note', { body: 'a\nb' })).text);
    expect(existsSync(path)).toBe(false);
  });

  test('a missing program is named, with where it was sought and how to get it', async () => {
    const reply = await (await serve()).call('gone');
    expect(reply).toMatchObject({
      isError: true,
      text: expect.stringMatching(
        /"no-such-program" was not found on PATH\. Looked in: .*\/bin.*Get it from the shop\./,
      ),
    });
  });

  test('long output is digested, and every line can be read again', async () => {
    const client = await serve();
    const reply = await client.call('sh_wait', { script: 'seq 50000; echo "fatal: the needle"; seq 50002 100000' });
    expect(reply.text.length).toBeLessThanOrEqual(8000);
    expect(reply.text).toMatch(
      /^sh_wait: exit 0.*\n1\n[\s\S]*left out\]\n49999\n50000\nfatal: the needle\n[\s\S]*\n100000\n\[Part of 58\d\.\d kB in 100000 lines.*output/,
    );

    const read = async (args) => (await client.call('output', { id: idIn(reply), ...args })).text.split('\n').slice(1);
    expect(await read({ offset: -2 })).toEqual(['99999', '100000']);
    expect(await read({ grep: 'NEEDLE|^77777$' })).toEqual(['50001: fatal: the needle', '77777: 77777']);
    const [first, second, footer] = await read({ offset: 70_000, limit: 2 });
    expect([first, second]).toEqual(['70001', '70002']);
    const [, log] = /^\[More: offset 70002\. Raw log: (.*)\]$/.exec(footer);
    expect(statSync(log).mode & 0o777).toBe(0o600);
    expect(readFileSync(log, 'utf8')).toContain('50000\nfatal: the needle\n50002');
  });

  test('a flood leaves the server answering, and a capped log with its head and tail', async () => {
    const { serve, release } = project(files);
    const client = await serve(...flags);
    const line = 'x'.repeat(99);
    const id = idIn(
      await client.call('sh_run', {
        script: `echo first; yes ${line} | head -n 900000; echo live; ${held()}; echo last`,
      }),
    );
    expect((await client.call('sh_wait', { script: 'echo other' })).text).toMatch(/\nother$/);
    await client.call('await', { id, until: 'live' });
    const ends = async () => (await client.call('output', { id, grep: '^[fl]' })).text.split('\n').slice(1);
    const gap = expect.stringMatching(/^\[lines 62\d+ to 88\d+ were dropped/);
    expect(await ends()).toEqual(['1: first', gap, '900002: live']);
    release();
    await client.call('await', { id });
    expect(await ends()).toEqual(['1: first', gap, '900002: live', '900003: last']);
    const [, log] = /Raw log: (.*)\]/.exec((await client.call('output', { id })).text);
    expect(statSync(log).size).toBeLessThan(64_001_000);
  });
});

test('one enormous line can be paged through whole', async () => {
  const client = await project().serve();
  const id = idIn(await client.call('sh_wait', { script: "seq -s '' 9000" }));
  let whole = '';
  for (let offset = 0; offset !== undefined; ) {
    const { text: page } = await client.call('output', { id, offset: Number(offset) });
    expect(page.length).toBeLessThanOrEqual(8000);
    whole += page.match(/^\d+$/gm).join('');
    offset = /More: offset (\d+)/.exec(page)?.[1];
  }
  expect(whole).toBe(Array.from({ length: 9000 }, (_, at) => at + 1).join(''));
});

test('a result arrives even when nothing can be stored', async () => {
  const place = project({ 'tools/sh.json': sh, blocked: '' });
  place.env.XDG_STATE_HOME = `${place.root}/blocked`;
  const reply = await (await place.serve()).call('sh_wait', { script: 'seq 100000' });
  expect(reply.text).toMatch(/^sh_wait: exit 0[\s\S]*\n100000\n[\s\S]*The full log could not be stored: ENOTDIR/);
});

test.each(['sdk', 'client'])('the official %s library runs a job to its end', async (library) => {
  const { launch, release } = project();
  const client = await connectRealClient(launch([]), library);
  expect(await client.toolNames()).toEqual(['sh_run', 'sh_wait', 'status', 'await', 'output', 'cancel']);
  const id = idIn(await client.call('sh_run', { script: `${held()}; echo done` }));
  release();
  expect((await client.call('await', { id })).text).toMatch(/^sh_run: exit 0 .*\ndone$/);
  await client.close();
});

test('the command line waits, and exits as the command did', async () => {
  const { cli } = project();
  expect(await cli('call', 'sh_run', '--script', 'sleep 0.7; echo late; exit 7')).toMatchObject({
    status: 7,
    stdout: expect.stringMatching(/^sh_run: exit 7 .*\nlate\n$/),
  });
  expect((await cli('call', 'sh_run', '{"script":"true"}')).status).toBe(0);
  expect((await cli('call', 'sh_run', '--script', 'sleep 60', '--timeout-seconds', '1')).status).toBe(124);
  expect((await cli('call', 'sh_run', '--script', 'true', '--timeout-seconds', '-1')).stdout).toMatch(/must be from 0/);
  expect((await cli('call', 'sh_run', '--script', "touch 'x'", '--dry-run')).stdout).toBe(
    `sh -c 'touch '\\''x'\\'''\n`,
  );
});

test('a search that is slow on every line pauses, and can go on from there', async () => {
  const client = await project().serve();
  const id = idIn(await client.call('sh_wait', { script: `yes ${'a'.repeat(1000)} | head -n 50000; echo a=b` }));
  const search = async (offset) => (await client.call('output', { id, grep: '\\w+=b', offset })).text;
  expect(await search(0)).toMatch(/\(no line up to (\d+) matches; the search paused there\)\n\[More: offset \1\./);
  expect(await search(49_990)).toMatch(/\n50001: a=b$/);
});
