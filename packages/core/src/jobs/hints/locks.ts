import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { processEntry, processIds } from '../../process/process-table.ts';
import { isInside } from '../../validation/index.ts';
import { formatDuration } from '../replies/wording.ts';

// Only files that exist to exclude other processes. Manifests such as Cargo.lock are no such thing.
/** Locked by merely existing, so a crash leaves them locked. */
const GIT_LOCKS = ['index', 'HEAD', 'config', 'packed-refs', 'shallow'].map((name) => `.git/${name}.lock`);
/** Always there, and locked through the system for as long as a process holds them. */
const SYSTEM_LOCKS = ['target/debug/.cargo-lock', 'target/release/.cargo-lock', '.gradle/noVersion/buildLogic.lock'];

function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function gitProcessIn(workspace: string): number | undefined {
  const folderOf = (pid: number): string => orNothing(() => readlinkSync(`/proc/${pid}/cwd`)) ?? '/';
  return processIds().find((pid) => processEntry(pid)?.name === 'git' && isInside(workspace, folderOf(pid)));
}

function gitLockHint(path: string, workspace: string): string | undefined {
  const file = orNothing(() => statSync(path));
  if (!file) return undefined;
  const found = `The lock ${relative(workspace, path)} is ${formatDuration(Math.max(0, Date.now() - file.mtimeMs))} old`;
  if (process.platform !== 'linux') return `${found}. If no git process is running, it is stale and can be removed.`;
  const holder = gitProcessIn(workspace);
  if (holder) return `${found} and probably held by git (pid ${holder}). Let that process finish.`;
  return `${found} and no git process is running here, so it is stale and can be removed.`;
}

/** Speaks only if Linux's lock table shows a process waiting for the file. */
function systemLockHint(path: string, workspace: string): string | undefined {
  const inode = orNothing(() => statSync(path, { bigint: true }).ino);
  const table = inode === undefined ? [] : (orNothing(() => readFileSync('/proc/locks', 'utf8').split('\n')) ?? []);
  const entries = table.filter((entry) => entry.includes(`:${inode} `));
  const holder = /(\d+) [\da-f]+:[\da-f]+:/.exec(entries.find((entry) => !entry.includes('->')) ?? '')?.[1];
  if (!holder || !entries.some((entry) => entry.includes('->'))) return undefined;
  const held = `The lock ${relative(workspace, path)} is held by ${processEntry(Number(holder))?.name ?? 'a process'} (pid ${holder})`;
  return `${held}, and another process waits for it. Let the holder finish or end it; leave the file alone.`;
}

export function lockHints(folder: string, workspace: string): (string | undefined)[] {
  return [
    ...GIT_LOCKS.map((name) => gitLockHint(join(folder, name), workspace)),
    ...SYSTEM_LOCKS.map((name) => systemLockHint(join(folder, name), workspace)),
  ];
}
