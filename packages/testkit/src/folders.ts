import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repositoryRoot: string = fileURLToPath(new URL('../../..', import.meta.url));

/** The entry point of an app: as built here, or as installed under the npm prefix in `TROIKA_PREFIX`. */
export function builtServer(app: string): string {
  const prefix = process.env.TROIKA_PREFIX;
  return prefix ? realpathSync(join(prefix, 'bin', app)) : join(repositoryRoot, 'apps', app, 'dist/main.js');
}

/** File contents by relative path. Anything but text or bytes is written as JSON. */
export type Files = Record<string, string | Uint8Array | object>;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A new folder. Under vitest it is removed when the test file ends. */
export function tempFolder(files: Files = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'troika-')));
  writeFiles(folder, files);
  return folder;
}
