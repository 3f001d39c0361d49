import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning, runCli, tempFolder } from '@troika-mcp/testkit';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { createRunner } from '../../src/process/index.ts';

const cwd = tempFolder({ input: 'no newline', 'plain.sh': 'echo hi', "it's here/file": '' });

describe.each([
  ['the shell pool', { warm: 2 }],
  ['direct starts', { direct: true }],
])('%s', (_, options) => {
  const runner = createRunner(options);
  afterAll(() => runner.close());

  function start(argv, more = {}) {
    const chunks = [];
    const controller = new AbortController();
    const output = () => Buffer.concat(chunks).toString();
    const exit = runner.run(
      { argv, cwd, ...more },
      { signal: controller.signal, onOutput: (chunk) => chunks.push(Buffer.from(chunk)) },
    );
    return { output, controller, done: exit.then((ended) => ({ ...ended, output: output() })) };
  }
  const sh = (script, more) => start(['sh', '-c', script], more).done;

  test('gives the stderr and status of a command that fails at once', async () => {
    expect(await sh('echo bad >&2; exit 3')).toEqual({ code: 3, signal: null, leftovers: false, output: 'bad\n' });
  });

  test('tells a signal from a status', async () => {
    expect(await sh('kill -9 $$')).toMatchObject({ code: null, signal: 'SIGKILL' });
    expect(await sh('exit 137')).toMatchObject({ code: 137, signal: null });
    expect(await sh('exit 127')).toMatchObject({ code: 127 });
  });

  test('loses no output that is still in the pipe at exit', async () => {
    expect((await start(['head', '-c', '3000000', '/dev/zero']).done).output).toHaveLength(3_000_000);
  });

  test('passes any value byte for byte', async () => {
    const piece = fc.oneof(
      fc.constantFrom("'", '"', '\n', '$(id)', '`id`', ';', '*', '\\', '日本語', '~', '=', '#', '}', ''),
      fc.string({ unit: 'binary' }),
    );
    const word = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join('').replaceAll('\0', ''));
    const property = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 8 }), word, async (words, value) => {
      const { output } = await start(['sh', '-c', 'printf "%s\\0" "$VALUE" "$@"', 'sh', ...words], {
        env: { VALUE: value },
      }).done;
      expect(output.split('\0').slice(0, -1)).toEqual([value, ...words]);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('nothing carries over from one command to the next', async () => {
    const folder = join(cwd, "it's here");
    expect((await sh('echo "$PWD $ONE"', { cwd: folder, env: { ONE: '1' } })).output).toBe(`${folder} 1\n`);
    expect((await sh('echo "$PWD $ONE"')).output).toBe(`${cwd} \n`);
    expect((await sh('echo $(($(ps -o pgid= -p $$) - $$))')).output).toBe('0\n');
  });

  test('input is a file or nothing, and there is no terminal', async () => {
    expect((await start(['cat']).done).output).toBe('');
    expect((await start(['cat'], { inputFile: join(cwd, 'input') }).done).output).toBe('no newline');
    expect((await sh('read password </dev/tty')).code).not.toBe(0);
    expect((await sh('echo $PAGER $GIT_PAGER $EDITOR $GIT_TERMINAL_PROMPT')).output).toBe('cat cat false 0\n');
  });

  test('answers on exit though a child holds the pipe, whose output goes to no other command', async () => {
    const { output, ...exit } = await sh('(while :; do sleep 0.01; echo noise; done) & echo $!');
    expect(exit).toEqual({ code: 0, signal: null, leftovers: true });
    for (let turn = 0; turn < 12; turn++) expect((await sh('sleep 0.02; echo mine')).output).toBe('mine\n');
    await expect.poll(() => isRunning(Number(/\d+/.exec(output)))).toBe(false);
  });

  test('keeps on request what a command leaves running, unless the command fails', async () => {
    const leave = async (status) => {
      let pid = '';
      const argv = ['sh', '-c', `sleep 600 >/dev/null 2>&1 & echo $!; exit ${status}`];
      await runner.run({ argv, cwd }, { keepLeftovers: true, onOutput: (chunk) => (pid += chunk) });
      return Number(pid);
    };
    const [kept, ended] = [await leave(0), await leave(1)];
    await expect.poll(() => isRunning(ended)).toBe(false);
    expect(isRunning(kept)).toBe(true);
    process.kill(kept);
  });

  test('an orphan that has exited is no leftover', async () => {
    expect((await sh('(true &) | cat')).leftovers).toBe(false);
  });

  test('aborting ends every descendant: TERM first, then KILL, also in other groups', async () => {
    const detached = `node -e "console.log(child_process.spawn('sleep', ['600'], { detached: true }).pid)"`;
    const stubborn = `sh -c 'trap "" TERM; echo $$; exec sleep 600'`;
    const { output, controller, done } = start([
      'sh',
      '-c',
      `trap 'echo polite; exit' TERM; sleep 600 & echo $!; ${stubborn} & ${detached} & wait`,
    ]);
    await expect.poll(() => output().match(/\d+/g)?.length).toBe(3);
    controller.abort();
    expect((await done).output).toContain('polite');
    await expect.poll(() => output().match(/\d+/g).map(Number).filter(isRunning)).toEqual([]);
  });

  test('says what could not be started, and where it looked', async () => {
    await expect(start(['no-such-program'], { env: { PATH: '/one:/two' } }).done).rejects.toThrow(
      'The program "no-such-program" was not found on PATH. Looked in: /one, /two.',
    );
    await expect(start(['./plain.sh']).done).rejects.toThrow(`at ${cwd}/plain.sh is not executable`);
    await expect(sh('true', { cwd: join(cwd, 'gone') })).rejects.toThrow(/gone is not a folder/);
    await expect(start(['echo', 'a\0b']).done).rejects.toThrow(/NUL/);
  });

  if (options.warm) {
    test('output keeps its order, and /dev/stderr can be opened', async () => {
      expect((await sh('echo 1; echo 2 >/dev/stderr; echo 3 >/dev/stdout; echo 4 >&2')).output).toBe('1\n2\n3\n4\n');
    });
  }
});

test('what is kept survives a caller that is killed the moment it hears of success', async () => {
  const script = `import { createRunner, privateFolder } from '${new URL('../../src/process/index.ts', import.meta.url)}';
    const argv = ['sh', '-c', 'sleep 600 >/dev/null 2>&1 & echo $!'];
    console.log(privateFolder());
    await createRunner().run({ argv, cwd: '/' }, { keepLeftovers: true, onOutput: (chunk) => console.log(String(chunk)) });
    process.kill(process.pid, 'SIGKILL');`;
  const { stdout } = await runCli({ args: ['--import', 'tsx', '--input-type=module', '--eval', script] });
  const [folder, pid] = stdout.split('\n');
  // Removing the folder is the last thing that the watchdog does.
  await expect.poll(() => existsSync(folder)).toBe(false);
  expect(isRunning(Number(pid))).toBe(true);
  process.kill(Number(pid));
});
