import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandLine } from '../../process/shell-script.ts';
import { configFolder } from '../../validation/index.ts';
import { refuseExpansion } from '../entry.ts';
import type { ConfigFile } from '../files/config-file.ts';
import type { KeyPath } from '../files/format.ts';
import { readIfPresent, replaceFile } from '../files/replace-file.ts';
import type { Client, HookFormat } from '../known-clients.ts';
import { nodePath } from '../launcher.ts';

const SCRIPT_NAME = 'troika-hook.cjs';
/** How long Claude Code lets the idle hook wait. */
const IDLE_SECONDS = 8 * 3600;

const installedScript = (): string => join(configFolder('hooks'), SCRIPT_NAME);

/** One copy speaks for all the servers, so it is kept apart from their packages, any of which may be removed. */
export function installHookScript(): void {
  // It is built one folder above this code: in an app's `dist`, or in the published core's `dist/clients`.
  const script = readFileSync(new URL(`../${SCRIPT_NAME}`, import.meta.url), 'utf8');
  const installed = readIfPresent(installedScript());
  if (installed?.toString() !== script) replaceFile(installedScript(), installed, script);
}

function hookCommand(): string {
  if (process.platform !== 'win32') return commandLine([nodePath(), installedScript()]);
  // cmd, PowerShell and Git Bash have no way in common to quote the program.
  return `node "${installedScript().replaceAll('\\', '/')}"`;
}

/** Where our commands are among an event's hooks. */
function ownHooks(file: ConfigFile, { grouped }: HookFormat, event: string): KeyPath[] {
  const itemsOf = (path: KeyPath): KeyPath[] => file.list(path).map((_, index) => [...path, index]);
  return itemsOf(['hooks', event])
    .flatMap((item) => (grouped ? itemsOf([...item, 'hooks']) : [item]))
    .filter((hook) => String(file.get([...hook, 'command'])).includes(SCRIPT_NAME));
}

export function addHooks(file: ConfigFile, client: Client, format: HookFormat): void {
  const command = hookCommand();
  refuseExpansion(client, [command]);
  if (!format.grouped) file.set(['version'], file.get(['version']) ?? 1);
  const plain = format.grouped ? { type: 'command', command } : { command };
  const idle = { ...plain, command: `${command} --idle`, asyncRewake: true, timeout: IDLE_SECONDS };
  for (const event of format.events) {
    const present = ownHooks(file, format, event);
    for (const hook of format.wakes && event === format.events[0] ? [plain, idle] : [plain]) {
      const isLike = (path: KeyPath): boolean => (file.get([...path, 'asyncRewake']) === true) === (hook === idle);
      const place = present.find(isLike);
      if (place) file.set([...place, 'command'], hook.command);
      else file.set(['hooks', event, file.list(['hooks', event]).length], format.grouped ? { hooks: [hook] } : hook);
    }
  }
}

export function removeHooks(file: ConfigFile, format: HookFormat): void {
  for (const event of format.events) {
    for (const hook of ownHooks(file, format, event).reverse()) {
      // With the hook goes whatever holds nothing else: its group, then its event.
      let doomed = hook;
      while (doomed.length > 2 && file.list(doomed.slice(0, -1)).length === 1) {
        doomed = doomed.slice(0, doomed.length > 3 ? 3 : 2);
      }
      file.set(doomed, undefined);
    }
  }
}
