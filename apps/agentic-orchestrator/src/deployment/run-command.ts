import { createReadStream } from 'node:fs';
import { readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlive } from '@troika-mcp/core/jobs';
import { createRunner, describeExit, OutputDigest, renderDigest } from '@troika-mcp/core/process';
import { checkOut, removeWorktree } from '../clone/worktree.ts';
import { inheritedVariables, maskOutput } from './command-variables.ts';
import type { Problem, Site } from './site.ts';

const OUTPUT_BUDGET = 3000;
const OUTPUT_READ = 1024 * 1024;
/** It may begin with the end of a secret, which no mask would know. */
const CUT_LINE = /^.{0,8192}/;
/** An app left running in the background goes on writing, and a pipe would break when this process ends. */
const INTO_LOG = 'echo $$ >"$3"; exec /bin/sh -c "$1" >>"$2" 2>&1';

const releases = ({ session, name }: Site): string => join(session.folder, 'deployments', name);
/** Holds the id of the command's process group. */
const groupFile = (folder: string): string => `${folder}.group`;

export interface Release {
  folder: string;
  log: string;
}

/** A new folder each time. It stays afterwards, as the app may be running from it. */
export async function checkOutRelease(site: Site, commit: string): Promise<Release> {
  const folder = join(releases(site), `${commit}-${Date.now()}`);
  const { workTree } = await checkOut(site.session.clone, folder, commit);
  await writeFile(`${folder}.log`, '', { mode: 0o600 });
  return { folder: workTree, log: `${folder}.log` };
}

/** A later command may have seen no need to restart the app. */
async function isInUse(folder: string): Promise<boolean> {
  const group = Number(await readFile(groupFile(folder), 'utf8').catch(() => ''));
  return group > 1 && isAlive({ pid: -group });
}

/** Removes the checkouts and logs of all commits but these, unless something still runs from them. */
export async function pruneReleases(site: Site, kept: readonly (string | undefined)[]): Promise<void> {
  for (const name of await readdir(releases(site)).catch(() => [])) {
    const folder = join(releases(site), name);
    if (name.includes('.') || kept.includes(name.split('-')[0]) || (await isInUse(folder))) continue;
    await removeWorktree(folder);
    for (const file of [`${folder}.log`, groupFile(folder)]) await rm(file, { force: true });
  }
}

/** The end of what a command, and any app that it started, have printed. */
export async function outputOf(site: Site, { log }: Release): Promise<Pick<Problem, 'output' | 'log'>> {
  const start = Math.max(0, (await stat(log)).size - OUTPUT_READ);
  const chunks: Buffer[] = await createReadStream(log, { start, end: start + OUTPUT_READ }).toArray();
  const text = maskOutput(site, Buffer.concat(chunks).toString());
  const digest = new OutputDigest();
  digest.write(Buffer.from(start > 0 ? text.replace(CUT_LINE, '') : text));
  digest.end();
  return { output: renderDigest(digest.digest, OUTPUT_BUDGET).text, log };
}

/** Runs with the user's own rights. What a successful command leaves running stays so. Gives the reason if it fails. */
export async function runCommand(
  site: Site,
  line: string,
  { folder, log }: Release,
  env: Record<string, string>,
): Promise<string | undefined> {
  const { session, settings } = site;
  const deadline = AbortSignal.timeout(Math.ceil(settings.timeoutMinutes * 60_000));
  const runner = createRunner({ env: inheritedVariables(site) });
  try {
    const exit = await runner.run(
      { argv: ['/bin/sh', '-c', INTO_LOG, 'sh', line, log, groupFile(folder)], cwd: folder, env },
      { signal: AbortSignal.any([session.signal, deadline]), onOutput() {}, keepLeftovers: true },
    );
    session.signal.throwIfAborted();
    if (deadline.aborted) return `The command did not end within ${settings.timeoutMinutes} min.`;
    return exit.code === 0 ? undefined : `The command failed (${describeExit(exit)}).`;
  } finally {
    runner.close();
  }
}
