import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { builtServer } from '@troika-mcp/testkit';

export const HOOK = join(builtServer('cli-runner'), '../troika-hook.cjs');

/** Runs the hook as a client would, this process being the client. */
export function runHook(input: object | string, [program, ...args] = [process.execPath, HOOK], env = {}) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(program, args, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ).stdin.end(typeof input === 'string' ? input : JSON.stringify(input));
  });
}

export const STOP = { hook_event_name: 'Stop', stop_hook_active: false };
export const SILENCE = { status: 0, stdout: '', stderr: '' };
