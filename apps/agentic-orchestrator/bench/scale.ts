import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { StdioClient, writeFiles } from '@troika-mcp/testkit';
import { median, ms, type Row, soak, timed } from '@troika-mcp/testkit/bench';
import { finished } from '../test/stage/finished.ts';
import { Stage, tinyProject } from '../test/stage/stage.ts';

const [FILES, CHANGED] = [50_000, 2000];
const TARGET_MS = 2000;

const start = (): Promise<Stage> => Stage.start({ files: tinyProject({ checks: { test: 'true' } }) });

function sources(count: number, version: number): Record<string, string> {
  const source = (file: number): string => `export const id = ${file};\nexport const version = ${version};\n`;
  return Object.fromEntries(Array.from({ length: count }, (_, file) => [`src/${file % 500}/${file}.ts`, source(file)]));
}

/** The floor is what no isolated review can spare: git writing one copy of the files, and its removal. */
export async function benchLargeDiff(report: (row: Row) => void): Promise<void> {
  const stage = await start();
  const shell = (line: string): unknown => execFileSync('sh', ['-c', line], { cwd: stage.checkout });
  writeFiles(stage.checkout, sources(FILES, 1));
  // This has git write one pack, as a clone has, and not a file for each object.
  shell('git -c core.bigFileThreshold=1 add --all');
  shell('git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet -m Grow');
  writeFiles(stage.checkout, sources(CHANGED, 2));
  const [ours, floor] = [[], []] as [number[], number[]];
  for (let round = 0; round < 3; round++) {
    const review = (): Promise<void> =>
      stage
        .cli(['review', '--base', 'main'], { ANTHROPIC_API_KEY: '' })
        .then(({ status, stdout }) => assert.equal(status, 0, stdout));
    ours.push(await timed(review));
    floor.push(
      await timed(async () => shell('d=$(mktemp -d) && git checkout-index --all --prefix="$d/" && rm -r "$d"')),
    );
  }
  await stage.close();
  report({
    measure: `Review of ${CHANGED} changed files among ${FILES}: the command / one bare copy`,
    result: `${ms(median(ours))} / ${ms(median(floor))}`,
    target: `under ${ms(TARGET_MS)}`,
    met: median(ours) < TARGET_MS,
  });
}

/** Most calls are quick, as a client's are. One in 200 reaches GitHub, and one in 1,000 is a review. */
export async function benchSoak(report: (row: Row) => void): Promise<void> {
  const stage = await start();
  writeFiles(stage.checkout, { 'new.txt': 'one\n' });
  const client = await StdioClient.connect(stage.launch());
  const succeed = async (tool: string, args: Record<string, unknown>): Promise<void> => {
    const { isError, text } = await finished(client, tool, args);
    assert(!isError, text);
  };
  await succeed('agentic_run', { issue_number: 1, dry_run: true });
  const rows = await soak(client.process.pid as number, stage.state, (index) => {
    if (index % 1000 === 0) return succeed('agentic_review_execute', {});
    if (index % 200 === 0) return succeed('agentic_run', { issue_number: 1, dry_run: true });
    // A call without an issue is refused, but only once it is a job.
    return index % 10 === 0 ? client.call('agentic_run', {}) : client.call('agentic_status');
  });
  for (const row of rows) report(row);
  await client.close();
  await stage.close();
}
