import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { messageOf, TroikaError } from '../validation/index.ts';
import type { App } from './command.ts';
import { findServerScript } from './find-server.ts';

export const SERVER_NAMES: readonly string[] = ['cli-runner', 'agentic-orchestrator', 'agent-comms'];

/** All that a config entry is made from. One app prints it as JSON for another. */
export interface Server {
  name: string;
  /** The real path of its entry point. */
  script: string;
  needsWorkspace: boolean;
  secrets: readonly string[];
  settings: readonly string[];
  /** The flags that it takes, by which its arguments are told from those of whatever starts it. */
  flags: string[];
}

export function thisServer({ name, needsWorkspace, init }: App, program: Command): Server {
  return {
    name,
    script: realpathSync(String(process.argv[1])),
    needsWorkspace,
    secrets: init?.secrets ?? [],
    settings: init?.settings ?? [],
    flags: program.options.flatMap((option) => option.long ?? []),
  };
}

async function describe(script: string): Promise<Server> {
  try {
    return JSON.parse((await promisify(execFile)(process.execPath, [script, 'init', '--describe'])).stdout);
  } catch (cause) {
    throw new TroikaError('BROKEN_INSTALL', `${script} did not start: ${messageOf(cause)}`, {
      next: 'Install it again.',
    });
  }
}

/** This server first. */
export function installedServers(own: Server): Promise<Server[]> {
  const others = SERVER_NAMES.filter((name) => name !== own.name);
  return Promise.all([own, ...others.flatMap((name) => findServerScript(name, own.script) ?? []).map(describe)]);
}
