import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Definition } from '@troika-mcp/core/mtdf';
import { createRunner, privateFolder, type Runner, type RunnerOptions } from '@troika-mcp/core/process';
import type { Sandbox } from '@troika-mcp/core/sandbox';
import { formatError } from '@troika-mcp/core/validation';
import type { Flags } from '../flags.ts';
import { type DeclaredCaches, prepareCaches } from './caches.ts';

const WARM_SHELLS = 8;

/** The runner for a definition's commands. */
export interface Runners {
  for(definition: Definition): Runner;
  /** Why nothing can run, if that is so. */
  failure?: string;
  close(): void;
}

/** Definitions that declare the same caches share a pool, whose shells wait inside the sandbox. */
function confinedRunners(sandbox: Sandbox, options: RunnerOptions, workspace: string, network: boolean): Runners {
  const temporary = mkdtempSync(join(privateFolder(), 'tmp-'));
  const pools = new Map<string, Runner>();
  const openPool = (declared: DeclaredCaches): Runner => {
    const { folders, env } = prepareCaches(declared);
    const wrapper = sandbox.wrapper({ writable: [workspace, temporary, ...folders], readable: 'everything', network });
    return createRunner({ ...options, env: { ...env, ...process.env, TMPDIR: temporary }, wrapper });
  };
  const poolFor = (declared: DeclaredCaches): Runner => {
    const key = JSON.stringify([declared.caches, declared.cache_env]);
    const pool = pools.get(key) ?? openPool(declared);
    pools.set(key, pool);
    return pool;
  };
  poolFor({});
  return {
    for: poolFor,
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
