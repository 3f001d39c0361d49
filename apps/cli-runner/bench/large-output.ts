import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { alternate, ms, peakMemoryMb, type Row, timed, times } from '@troika-mcp/testkit/bench';
import { type Contestant, startOurs, startPeer, workspace } from './contestants.ts';

const ERROR_LINE = 'error[E0308]: mismatched types';
const MEMORY_LIMIT_MB = 110;

/** 23 MB of build output, which goes on either side of the error. */
function writeInputs(): void {
  let text = '';
  for (let unit = 0; text.length < 23e6; unit++)
    text += `   Compiling crate-${unit} v0.${unit % 97}.1 (vendor/crate-${unit})\n`;
  writeFileSync(join(workspace, 'half'), text);
  writeFileSync(join(workspace, 'error'), `${ERROR_LINE}\n`);
}

interface Trial {
  time: number;
  hasLine: boolean;
  characters: number;
  memory: number | undefined;
}

/** Each trial gets a new server, so that its peak memory is that of one call. */
async function trial(start: () => Promise<Contestant>, halves: number): Promise<Trial> {
  const { run, client } = await start();
  const half = Array<string>(halves).fill('half');
  let text = '';
  const time = await timed(async () => {
    ({ text } = await run('cat', ...half, 'error', ...half));
  });
  const memory = peakMemoryMb(client.process.pid);
  await client.kill('SIGTERM');
  return { time, memory, hasLine: text.includes(ERROR_LINE), characters: text.length };
}

function memoryRow(size: string, { memory, hasLine, characters }: Trial, more: string): Row {
  return {
    measure: `${size} of output: reply and peak memory`,
    result: `${hasLine ? 'the line is in' : 'the line is missing from'} ${characters} characters; ${memory?.toFixed(0)} MB (${more})`,
    target: `the line; under ${MEMORY_LIMIT_MB} MB`,
    met: memory === undefined ? undefined : hasLine && memory < MEMORY_LIMIT_MB,
  };
}

export async function benchLargeOutput(report: (row: Row) => void): Promise<void> {
  writeInputs();
  const last: Trial[] = [];
  const timeOf = (slot: number, start: () => Promise<Contestant>) => async (): Promise<number> => {
    last[slot] = await trial(start, 1);
    return last[slot].time;
  };
  const time = await alternate(5, { ours: timeOf(0, startOurs), peer: timeOf(1, () => startPeer('bash-command-mcp')) });
  const [ours, peer] = last as [Trial, Trial];
  report({
    measure: '46 MB of output, one error line in the middle',
    result: `${ms(time.ours)}; bash-command-mcp ${ms(time.peer)}: ${times(time.ours / time.peer)}`,
    target: 'at most 0.5x',
    met: time.ours / time.peer <= 0.5,
  });
  report(memoryRow('46 MB', ours, `bash-command-mcp ${peer.memory?.toFixed(0)} MB`));
  const tenfold = await trial(startOurs, 10);
  report(memoryRow('460 MB', tenfold, `in ${ms(tenfold.time)}`));
}
