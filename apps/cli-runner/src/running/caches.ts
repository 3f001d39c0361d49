import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import type { Definition } from '@troika-mcp/core/mtdf';

export type DeclaredCaches = Pick<Definition, 'caches' | 'cache_env'>;

export interface Caches {
  folders: string[];
  /** Tells a program where its cache is, if it would choose another place on seeing the sandbox's mounts. */
  env: Record<string, string>;
}

/** `~/.npm` or `$CARGO_HOME/registry` as a path. None if it is for another system, or its variable is unset. */
function expand(declared: string): string[] {
  const path = declared
    .replaceAll('$UID', String(process.getuid?.()))
    .replace(/^~(?=\/)/, homedir())
    .replace(/^\$(\w+)/, (_, name: string) => process.env[name] || 'unset');
  return isAbsolute(path) && (process.platform === 'darwin' || !declared.startsWith('~/Library/')) ? [path] : [];
}

function create(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch {
    // It is a file, or cannot be made; the sandbox binds whatever exists.
  }
}

/** Creates the folders that a definition may write to, since a confined command could not. */
export function prepareCaches({ caches = [], cache_env = {} }: DeclaredCaches): Caches {
  const env: Record<string, string> = {};
  for (const [name, choices] of Object.entries(cache_env)) {
    const [folder] = [`$${name}`, ...choices].flatMap(expand);
    if (folder !== undefined) env[name] = folder;
  }
  const folders = [...caches.flatMap(expand), ...Object.values(env)];
  folders.forEach(create);
  return { folders, env };
}
