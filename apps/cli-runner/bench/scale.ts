import assert from 'node:assert';
import { join } from 'node:path';
import { runCli, writeFiles } from '@troika-mcp/testkit';
import { alternate, ms, peakMemoryMb, type Row, soak, timed } from '@troika-mcp/testkit/bench';
import { type Contestant, cliRunner, startOurs, workspace } from './contestants.ts';

const idIn = (text: string): string | undefined => /job_\w+/.exec(text)?.[0];

async function timeEach(calls: Record<string, () => Promise<unknown>>): Promise<string> {
  const entries = Object.entries(calls).map(([name, call]) => [name, () => timed(call)]);
  const medians = await alternate<string>(5, Object.fromEntries(entries));
  return Object.entries(medians)
    .map(([name, time]) => `${name} ${ms(time)}`)
    .join(', ');
}

/** Output too long for a reply makes each call a stored job. */
async function storeJobs({ run }: Contestant, count: number): Promise<string | undefined> {
  let text = '';
  for (let made = 0; made < count; made++) ({ text } = await run('cat', 'long'));
  return idIn(text);
}

export async function benchScale(report: (row: Row) => void): Promise<void> {
  writeFiles(workspace, {
    long: 'a line of output\n'.repeat(600),
    line: `${'x'.repeat(25e6)} error: here ${'y'.repeat(25e6)}`,
  });
  const ours = await startOurs();
  const { client } = ours;
  const peak = (): string => `peak so far ${peakMemoryMb(client.process.pid)?.toFixed(0)} MB`;
  for (const [count, total] of [
    [10, '10'],
    [9990, '10,000'],
  ] as const) {
    const id = await storeJobs(ours, count);
    const result = await timeEach({
      status: () => client.call('status'),
      '`status` of a tool with none': () => client.call('status', { tools: 'sleep' }),
      output: () => client.call('output', { id }),
      echo: () => ours.run('echo', 'hi'),
    });
    report({ measure: `After ${total} finished jobs`, result: `${result}; ${peak()}` });
  }

  let text = '';
  const result = await timeEach({
    run: async () => ({ text } = await ours.run('cat', 'line')),
    'last page': () => client.call('output', { id: idIn(text), offset: -1 }),
    grep: () => client.call('output', { id: idIn(text), grep: 'error: \\w+' }),
  });
  assert.match(text, /error: here/);
  report({ measure: 'One line of 50 MB', result: `${result}; ${peak()}` });
  await client.close();

  const commandLine = await timeEach({
    '`call echo`': () => runCli(cliRunner(['--tools-dir', 'tools', 'call', 'echo'])),
    '`list`': () => runCli(cliRunner(['--tools-dir', 'tools', 'list'])),
    'a bare Node start': () => runCli({ args: ['-e', ''] }),
  });
  report({ measure: 'The command line', result: commandLine });
}

export async function benchSoak(report: (row: Row) => void): Promise<void> {
  writeFiles(workspace, { long: 'a line of output\n'.repeat(600) });
  const { client, run } = await startOurs();
  let id: string | undefined;
  const calls = [
    async () => {
      id = idIn((await run('cat', 'long')).text);
    },
    () => client.call('output', { id, grep: 'li+ne', limit: 3 }),
    () => run('echo', 'hi'),
    () => run('cat', 'missing'),
    () => run('cat', '/etc/passwd'),
    () => client.call('await', { id }),
    () => client.call('status'),
  ];
  const background = async (): Promise<unknown> => client.call('cancel', { id: idIn((await run('sleep', '60')).text) });
  const rows = await soak(client.process.pid as number, join(workspace, 'state'), (index) =>
    index % 2000 === 1 ? background() : (calls[index % calls.length] ?? background)(),
  );
  for (const row of rows) report(row);
  await client.close();
}
