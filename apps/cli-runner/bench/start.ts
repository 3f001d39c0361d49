import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Launch, StdioClient, writeFiles } from '@troika-mcp/testkit';
import { alternate, bundleScript, ms, type Row, timed, times } from '@troika-mcp/testkit/bench';
import { cliRunner, workspace } from './contestants.ts';

async function untilToolList(launch: Launch): Promise<number> {
  let client: StdioClient | undefined;
  const time = await timed(async () => {
    client = await StdioClient.connect(launch);
    await client.listTools();
  });
  await client?.kill();
  return time;
}

function definition(index: number): object {
  const options = ['all', 'quiet', 'force', 'output'].map((name) => ({
    name,
    type: 'boolean',
    description: `Pass --${name}`,
  }));
  const subcommand = ['build', 'test', 'list', 'clean'].map((name) => ({ name, description: `Run ${name}`, options }));
  return { name: `program${index}`, description: 'A program', command: `program${index}`, subcommand };
}

export async function benchStart(report: (row: Row) => void): Promise<void> {
  const project = join(workspace, 'project');
  writeFiles(project, { '.git/HEAD': '', 'Cargo.toml': '', 'package.json': {} });
  writeFiles(
    workspace,
    Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`many/${at}.json`, definition(at)])),
  );
  const bare = bundleScript(fileURLToPath(new URL('bare-server.ts', import.meta.url)));
  const time = await alternate(25, {
    bare: () => untilToolList({ args: [bare] }),
    own: () => untilToolList(cliRunner(['--tools-dir', 'tools'])),
    catalogue: () => untilToolList(cliRunner([], project)),
    many: () => untilToolList(cliRunner(['--tools-dir', 'many'])),
  });
  const result = (own: number): string => `${ms(own)}; bare SDK server ${ms(time.bare)}: ${times(own / time.bare)}`;
  for (const [what, own] of [
    ['three definitions', time.own],
    ['the catalogue in a Rust and Node project', time.catalogue],
  ] as const) {
    report({
      measure: `Start until the tool list, ${what}`,
      result: result(own),
      target: 'at most 1.15x',
      met: own / time.bare <= 1.15,
    });
  }
  report({ measure: 'Start until the tool list, 500 definitions (2,000 tools)', result: result(time.many) });
}
