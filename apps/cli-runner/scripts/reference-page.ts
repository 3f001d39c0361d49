import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { leavesOf } from '@troika-mcp/core/mtdf';
import { builtServer, repositoryRoot, runCli, tempFolder } from '@troika-mcp/testkit';
import { Catalogue } from '../src/definitions/catalogue.ts';

/** The built-in tools and the whole catalogue, whatever is installed on this machine. */
export async function referencePage(): Promise<string> {
  const { entries } = new Catalogue(join(repositoryRoot, 'tools'));
  const everything = entries.flatMap(({ definition }) => leavesOf(definition).map((leaf) => leaf.name));
  const empty = tempFolder();
  const flags = ['--tools-dir', empty, '--enable', everything.join(), '--max-tools', '6'];
  const { stdout } = await runCli({ args: [builtServer('cli-runner'), ...flags, 'list', '--markdown'], cwd: empty });
  rmSync(empty, { recursive: true });
  // Every command takes these two, and the page says so once.
  const common = /^\| `(working_directory|timeout_seconds)` \| (string \| {2}|integer \| Default.*)\|\n/gm;
  return stdout
    .replace(common, '')
    .replace(/\n\| Argument .*\n\|---.*\n(?!\|)/g, '')
    .replace('\n\n##', ' Every command also takes `working_directory` and `timeout_seconds`.\n\n##');
}
