import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GUIDANCE_FILE } from '@troika-mcp/core/mtdf';
import { sha256, stateFolder } from '@troika-mcp/core/validation';
import { APP } from '../flags.ts';
import { definitionPaths, workspaceFolders } from './folders.ts';

const trustFolder = (): string => join(stateFolder(APP), 'trusted');

/** One small file for each approved path, holding the hash of the approved content. */
export const approvalPath = (path: string): string => join(trustFolder(), sha256(path));

/** The files that a repository can bring along. Guidance counts too, since the model is told to follow it. */
export function pathsNeedingTrust(workspace: string): string[] {
  return workspaceFolders(workspace).flatMap((folder) => [
    ...definitionPaths(folder),
    ...[join(folder, GUIDANCE_FILE)].filter((path) => existsSync(path)),
  ]);
}

/** Takes the bytes that will be served, so that the file cannot change between the check and its use. */
export function isTrusted(path: string, bytes: Uint8Array): boolean {
  const approval = approvalPath(path);
  return existsSync(approval) && readFileSync(approval, 'utf8') === `sha256 ${sha256(bytes)}\n`;
}

export function trust(path: string, bytes: Uint8Array): void {
  mkdirSync(trustFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(approvalPath(path), `sha256 ${sha256(bytes)}\n`, { mode: 0o600 });
}

export function revokeTrust(path: string): void {
  rmSync(approvalPath(path), { force: true });
}
