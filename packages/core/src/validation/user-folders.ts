import { homedir } from 'node:os';
import { join } from 'node:path';

function userFolder(xdg: string | undefined, windows: string | undefined, underHome: string, app: string): string {
  const base = xdg || (process.platform === 'win32' && windows) || join(homedir(), underHome);
  return join(base, 'troika', app);
}

/** Where an app keeps what the user writes. */
export function configFolder(app: string): string {
  return userFolder(process.env.XDG_CONFIG_HOME, process.env.APPDATA, '.config', app);
}

/** Where an app keeps what it writes itself. */
export function stateFolder(app: string): string {
  return userFolder(process.env.XDG_STATE_HOME, process.env.LOCALAPPDATA, '.local/state', app);
}
