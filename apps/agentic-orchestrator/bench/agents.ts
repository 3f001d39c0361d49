import assert from 'node:assert';
import { StdioClient, tempFolder } from '@troika-mcp/testkit';
import { median, ms, type Row, timed } from '@troika-mcp/testkit/bench';
import { finished } from '../test/stage/finished.ts';
import { call, turns, write } from '../test/stage/script.ts';
import { Stage, tinyProject } from '../test/stage/stage.ts';

const LARGE = { files: 5000, linesEach: 60 };

/** Each agent with its target for the mean time of a real run, in seconds. */
const AGENTS = [
  { name: 'Issue', tool: 'agentic_issue_analyze', command: 'analyze', kpi: 5 },
  { name: 'Coordinator', tool: 'agentic_coordinator_decompose', command: 'plan', kpi: 10 },
  { name: 'CodeGen', tool: 'agentic_codegen_execute', command: 'codegen', kpi: 30 },
  // A scope of its own keeps the review from reusing the checks that CodeGen ran.
  { name: 'Review', tool: 'agentic_review_execute', command: 'review', kpi: 20, scope: '.' },
  { name: 'PR', tool: 'agentic_pr_create', command: 'pr', kpi: 15 },
];

const codegen = turns(
  call('search', { pattern: 'Shop' }),
  call('read', { path: 'README.md' }),
  write({ 'discount.txt': 'one\n' }),
  call('edit', { path: 'README.md', old_text: 'Shop', new_text: 'Store' }),
  call('run', { command: 'true' }),
);

/** The model answers at once and the one check is `true`, so what is left is our own time, and the stand-ins'. */
async function measure(stage: Stage, size: string, rounds: number, report: (row: Row) => void): Promise<void> {
  const client = await StdioClient.connect(stage.launch());
  const rows = AGENTS.map((agent) => ({ ...agent, mcp: [] as number[], cli: [] as number[] }));
  // The first round makes the clone and the labels, and is not counted.
  for (let round = 0; round <= rounds * 2; round++) {
    const { number } = stage.github.as('maintainer').openIssue({ title: 'Add discounts', body: 'See README.md.' });
    for (const { tool, command, scope, mcp, cli } of rows) {
      const overMcp = async (): Promise<void> => {
        const { isError, text } = await finished(client, tool, {
          issue_number: number,
          ...(scope && { target_files: [scope] }),
        });
        assert(!isError, text);
      };
      const asCommand = async (): Promise<void> => {
        const { status, stderr } = await stage.cli([command, `${number}`, ...(scope ? ['--target-files', scope] : [])]);
        assert.equal(status, 0, stderr);
      };
      const time = await timed(round % 2 === 0 ? overMcp : asCommand);
      if (round > 0) (round % 2 === 0 ? mcp : cli).push(time);
    }
  }
  await client.close();
  await stage.close();
  for (const { name, kpi, mcp, cli } of rows) {
    report({
      measure: `${name} agent, ${size}: over MCP / as a command`,
      result: `${ms(median(mcp))} / ${ms(median(cli))}`,
      target: `under ${ms(kpi * 100)}`,
      met: Math.max(median(mcp), median(cli)) < kpi * 100,
    });
  }
}

const start = (): Promise<Stage> =>
  Stage.start({ files: tinyProject({ checks: { test: 'true' } }), parts: { codegen } });

export async function benchAgents(report: (row: Row) => void): Promise<void> {
  await measure(await start(), '2 files', 5, report);
}

/** Makes a repository a large one, and says how large. */
export function grow({ github }: Stage): string {
  const source = (file: number): string =>
    Array.from({ length: LARGE.linesEach }, (_, line) => `export const value${line} = ${file * line};\n`).join('');
  const files = Array.from({ length: LARGE.files }, (_, file) => [
    `src/part${file % 100}/file${file}.ts`,
    source(file),
  ]);
  const folder = tempFolder(Object.fromEntries(files));
  const { git } = github.repo;
  git.run(['read-tree', 'main']);
  git.run(['--work-tree', folder, 'add', '--ignore-removal', '.']);
  git.commit('refs/heads/main', {
    tree: git.run(['write-tree']),
    parents: ['main'],
    message: 'Grow',
    author: 'maintainer',
  });
  return `${LARGE.files} files`;
}

export async function benchLargeRepository(report: (row: Row) => void): Promise<void> {
  const stage = await start();
  await measure(stage, grow(stage), 3, report);
}
