import { lstatSync, readdirSync } from 'node:fs';

/** What a hook sends to a server, as one line of JSON. */
export interface Question {
  /** The hook's conversation, in a client that may hold several. */
  conversation?: string | undefined;
  /** The folders of the hook's window, from a client that has several. */
  roots?: string[] | undefined;
  /** When the hook started, if it is one that waits. Only the latest of those is answered. */
  waitingSince?: number | undefined;
}

export interface Answer {
  texts: string[];
  /** Whether a later hook has taken over the waiting. */
  relieved?: boolean;
}

const isWindows = process.platform === 'win32';

/** It depends on no variable, as clients give servers and hooks different ones, and it is short, as sockets need. */
export const SOCKET_FOLDER: string = isWindows ? '\\\\.\\pipe\\' : `/tmp/troika-hooks-${process.getuid?.()}/`;

/** The 1 is the protocol's version. */
const SOCKET_NAME = /^troika-1-(\d+)-(\d+)$/;

export interface Socket {
  path: string;
  client: number;
  server: number;
}

export const socketPath = (client: number, server: number): string => `${SOCKET_FOLDER}troika-1-${client}-${server}`;

/** Anyone can make a folder in `/tmp`, and whoever could write to this one could speak to the agent. */
export function isFolderPrivate(): boolean {
  if (isWindows) return true;
  const stats = lstatSync(SOCKET_FOLDER.slice(0, -1), { throwIfNoEntry: false });
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

export function listSockets(): Socket[] {
  return (isFolderPrivate() ? readdirSync(SOCKET_FOLDER) : []).flatMap((name) => {
    const [, client, server] = SOCKET_NAME.exec(name) ?? [];
    return client ? { path: SOCKET_FOLDER + name, client: Number(client), server: Number(server) } : [];
  });
}
