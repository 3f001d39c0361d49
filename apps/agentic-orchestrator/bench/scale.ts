import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { StdioClient, tempFolder, writeFiles } from '@troika-mcp/testkit';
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

/** The first review writes the private copy that later ones update. Each round changes every changed file again. */
export async function benchLargeDiff(report: (row: Row) => void): Promise<void> {
  const stage = await start();
  const shell = (line: string): unknown => execFileSync('sh', ['-c', line], { cwd: stage.checkout });
  writeFiles(stage.checkout, sources(FILES, 1));
  // This has git write one pack, as a clone has, and not a file for each object.
  shell('git -c core.bigFileThreshold=1 add --all');
  shell('git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet -m Grow');
  const review = (version: number): Promise<number> => {
    writeFiles(stage.checkout, sources(CHANGED, version));
    return timed(async () => {
      const { status, stdout } = await stage.cli(['review', '--base', 'main'], { ANTHROPIC_API_KEY: '' });
      assert.equal(status, 0, stdout);
    });
  };
  const [first, ours, bare] = [[], [], []] as [number[], number[], number[]];
  for (let round = 1; round <= 3; round++) {
    stage.state = tempFolder();
    first.push(await review(2 * round));
    ours.push(await review(2 * round + 1));
    bare.push(
      await timed(async () => shell('d=$(mktemp -d) && git checkout-index --all --prefix="$d/" && rm -r "$d"')),
    );
  }
  await stage.close();
  report({
    measure: `Review of ${CHANGED} changed files among ${FILES}: the command / its first run / one bare copy`,
    result: [ours, first, bare].map((times) => ms(median(times))).join(' / '),
    target: `under ${ms(TARGET_MS)}`,
    met: median(ours) < TARGET_MS,
  });
}

/** Most calls are quick, as a client's are. One in 200 is a review, a resumed run or a new one. */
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
    if (index % 1000 === 200) {
      const { number } = stage.github.as('reader').openIssue({ title: `Change ${index}` });
      return succeed('agentic_run', { issue_number: number });
    }
    if (index % 200 === 0) return succeed('agentic_run', { issue_number: 1, dry_run: true });
    // A call without an issue is refused, but only once it is a job.
    return index % 10 === 0 ? client.call('agentic_run', {}) : client.call('agentic_status');
  });
  // A run is meant to stay on disk for days, so the disk has no target.
  const kept = { target: undefined };
  for (const row of rows) report(row.measure.includes('disk') ? { ...row, ...kept } : row);
  await client.close();
  await stage.close();
}
