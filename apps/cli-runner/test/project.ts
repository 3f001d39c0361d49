import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtServer, runCli, StdioClient, tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished } from 'vitest';

export const BOTH_PATHS = [
  ['the shell pool', []],
  ['direct starts', ['--no-shell-pool']],
];

const script = [{ name: 'script', type: 'string', required: true }];

/** `sh_run` runs a script in the background and `sh_wait` blocks on it. */
export const sh = {
  name: 'sh',
  description: 'A shell',
  command: 'sh',
  hints: { run: 'Read the diff meanwhile.' },
  subcommand: [
    { name: 'run', description: 'Run', words: ['-c'], positional_args: script },
    { name: 'wait', description: 'Wait', words: ['-c'], positional_args: script, synchronous: true },
  ],
};

/** A script's way to go on until the test calls `release`, however slow the machine is. */
export const held = (gate = 'go') => `until [ -e ${gate} ]; do sleep 0.02; done`;

export const idIn = ({ text }) => /job_[a-z0-9]+/.exec(text)[0];

/** A workspace with its own user folders. By default it serves the definitions in its `tools`. */
export function project(files = { 'tools/sh.json': sh }, flags = ['--tools-dir', 'tools']) {
  const root = tempFolder(files);
  const home = tempFolder();
  const env = { XDG_STATE_HOME: join(home, 'state'), XDG_CONFIG_HOME: join(home, 'config') };
  const launch = (args) => ({ args: [builtServer('cli-runner'), ...flags, ...args], cwd: root, env });
  return {
    root,
    env,
    launch,
    cli: (...args) => runCli(launch(args)),
    release: (gate = 'go') => writeFileSync(join(root, gate), ''),
    async pidsIn(file, count) {
      const read = () => readFileSync(join(root, file), 'utf8').match(/\d+/g)?.map(Number);
      await expect.poll(read).toHaveLength(count);
      return read();
    },
    async serve(...args) {
      const client = await StdioClient.connect(launch(args));
      onTestFinished(() => client.kill());
      return client;
    },
  };
}

/** Calls a tool and, if a slow machine made a job of it, waits for the result. */
export async function finish(client, name, args) {
  const reply = await client.call(name, args);
  return /still running as job_/.test(reply.text) ? client.call('await', { id: idIn(reply) }) : reply;
}

/** Waits for the notification that announces a job's end, which consumes nothing. */
export async function announced(client, id) {
  await expect.poll(() => client.notifications.some(({ params }) => params.data?.includes(id))).toBe(true);
}
