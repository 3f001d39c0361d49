import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { SOCKET_FOLDER } from './protocol.ts';

// Gemini CLI forgets `stop_hook_active` as soon as the prolonged turn calls a tool, so the hook remembers for it.

function markOf(client: number): string {
  return `${process.platform === 'win32' ? `${process.env.TEMP}\\` : SOCKET_FOLDER}troika-prolonged-${client}`;
}

export function markProlonged(client: number): void {
  writeFileSync(markOf(client), '');
}

/** Whether the turn that is ending was prolonged by a hook. The next one starts afresh. */
export function endsProlongedTurn(client: number): boolean {
  const wasProlonged = existsSync(markOf(client));
  rmSync(markOf(client), { force: true });
  return wasProlonged;
}
