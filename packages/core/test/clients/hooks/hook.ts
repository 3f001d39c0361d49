import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { builtServer } from '@troika-mcp/testkit';
import { expect } from 'vitest';
import { listSockets } from '../../../src/clients/hooks/protocol.ts';

export const HOOK = join(builtServer('cli-runner'), '../troika-hook.cjs');

/** Runs the hook as a client would, this process being the client. */
export function runHook(input: object | string, [program, ...args] = [process.execPath, HOOK], env = {}) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(program, args, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ).stdin.end(typeof input === 'string' ? input : JSON.stringify(input));
  });
}

export const ownSockets = () => listSockets().filter(({ client }) => client === process.pid);

/** A server starts to listen in the background. Call this before starting one, and its result to wait for that. */
export function nextListener() {
  const known = ownSockets().map(({ path }) => path);
  return () => expect.poll(() => ownSockets().some(({ path }) => !known.includes(path))).toBe(true);
}

export const STOP = { hook_event_name: 'Stop', stop_hook_active: false };
export const SILENCE = { status: 0, stdout: '', stderr: '' };
