import { mkdirSync, mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Definition } from '@troika-mcp/core/mtdf';
import { createRunner, privateFolder, type Runner, type RunnerOptions } from '@troika-mcp/core/process';
import type { Sandbox } from '@troika-mcp/core/sandbox';
import { formatError } from '@troika-mcp/core/validation';
import type { Flags } from '../flags.ts';

const WARM_SHELLS = 8;

/** The runner for a definition's commands. */
export interface Runners {
  for(definition: Definition): Runner;
  /** Why nothing can run, if that is so. */
  failure?: string;
  close(): void;
}

/** `~/.npm` or `$CARGO_HOME/registry` as a folder that exists. One for another system, or whose variable is unset, is left out. */
function cacheFolder(declared: string): string[] {
  const path = declared
    .replaceAll('$UID', String(process.getuid?.()))
    .replace(/^~(?=\/)/, homedir())
    .replace(/^\$(\w+)/, (_, name: string) => process.env[name] || 'unset');
  if (!isAbsolute(path) || (declared.startsWith('~/Library/') && process.platform !== 'darwin')) return [];
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch {
    // It is a file, or cannot be made; the sandbox binds whatever exists.
  }
  return [path];
}

/** Definitions that declare the same caches share a pool, whose shells wait inside the sandbox. */
function confinedRunners(sandbox: Sandbox, options: RunnerOptions, workspace: string, network: boolean): Runners {
  const temporary = mkdtempSync(join(privateFolder(), 'tmp-'));
  const pools = new Map<string, Runner>();
  const poolFor = (caches: readonly string[] = []): Runner => {
    const key = caches.join('\0');
    const pool =
      pools.get(key) ??
      createRunner({
        ...options,
        env: { ...process.env, TMPDIR: temporary },
        wrapper: sandbox.wrapper({
          writable: [workspace, temporary, ...caches.flatMap(cacheFolder)],
          readable: 'everything',
          network,
        }),
      });
    pools.set(key, pool);
    return pool;
  };
  poolFor();
  return {
    for: (definition) => poolFor(definition.caches),
    close: () => {
      for (const pool of pools.values()) pool.close();
    },
  };
}

export async function openRunners(flags: Flags, workspace: string | undefined, isServing: boolean): Promise<Runners> {
  const options: RunnerOptions = { warm: isServing ? WARM_SHELLS : 0, ...(!flags.shellPool && { direct: true }) };
  if (workspace === undefined || (!flags.sandbox && flags.network)) {
    const runner = createRunner(options);
    return { for: () => runner, close: () => runner.close() };
  }
  try {
    const { findSandbox } = await import('@troika-mcp/core/sandbox');
    return confinedRunners(await findSandbox(), options, workspace, flags.network);
  } catch (error) {
    const refuse = (): never => {
      throw error;
    };
    return { for: refuse, failure: `${formatError(error)} No command will run.`, close: () => {} };
  }
}
