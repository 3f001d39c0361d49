import { execFile } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { findProgram } from '../process/find-program.ts';
import { messageOf, TroikaError } from '../validation/index.ts';
import type { App } from './command.ts';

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

/** An unrelated program may have the same name, and must not be run. */
function isScriptOf(name: string, path: string): boolean {
  try {
    return (
      JSON.parse(readFileSync(join(realpathSync(path), '../../package.json'), 'utf8')).name === `@troika-mcp/${name}`
    );
  } catch {
    return false;
  }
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

/** This server and the others: beside it, as in a checkout or a `node_modules`, or else on `PATH`. */
export function installedServers(own: Server): Promise<Server[]> {
  const others = SERVER_NAMES.filter((name) => name !== own.name).flatMap((name) => {
    const places = [join(own.script, '../../..', name, 'dist/main.js'), findProgram(name, process.cwd())];
    return places.find((path) => path !== undefined && isScriptOf(name, path)) ?? [];
  });
  return Promise.all([own, ...others.map(describe)]);
}
