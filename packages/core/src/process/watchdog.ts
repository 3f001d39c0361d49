import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, openSync, rmSync, unlinkSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { END_GROUPS, systemEnvironment } from './process-groups.ts';
import { SHELL } from './shell-script.ts';

// It sleeps until its input closes, which happens however this process ends, even by SIGKILL.
// Only then does it read the list, so keeping the list current costs no more than a small write.
const SCRIPT = `${END_GROUPS}
trap '' HUP INT TERM
read -r _
{ read -r leaders; IFS= read -r folder; } <&3
[ -z "$leaders" ] || end_groups 8 $leaders
rm -rf -- "$folder"`;

const leaders = new Set<number>();
let folder: string | undefined;
let listFile: number | undefined;

function writeList(): void {
  if (listFile !== undefined) writeSync(listFile, `${[...leaders].join(' ')}\n${folder}\n`, 0);
}

function startWatchdog(listPath: string): void {
  listFile = openSync(listPath, 'w+');
  unlinkSync(listPath);
  const watchdog = spawn(SHELL, ['-c', SCRIPT, 'troika-watchdog'], {
    stdio: ['pipe', 'ignore', 'ignore', listFile],
    env: systemEnvironment(),
    cwd: '/',
    detached: true,
  });
  watchdog.on('error', console.error).unref();
  (watchdog.stdin as Socket | null)?.unref();
}

/** A folder that only this user can read, removed when this process ends. */
export function privateFolder(): string {
  // The system may clear temporary files from under a server that has been running for days.
  if (folder !== undefined && existsSync(folder)) return folder;
  const created = mkdtempSync(join(tmpdir(), 'troika-'));
  folder = created;
  if (process.platform === 'win32') process.once('exit', () => rmSync(created, { recursive: true, force: true }));
  else if (listFile === undefined) startWatchdog(join(created, 'list'));
  writeList();
  return created;
}

/** Sees to it that the group does not outlive this process. Windows does that by itself. */
export function watchGroup(leader: number): void {
  if (folder === undefined) privateFolder();
  leaders.add(leader);
  writeList();
}

export function releaseGroup(leader: number): void {
  leaders.delete(leader);
  writeList();
}
