import { statSync } from 'node:fs';
import type { Flags } from '../flags.ts';
import { sourcesFor } from './own-definitions.ts';
import { approvalPath } from './trust.ts';

const POLL_MS = 500;

function fingerprint(flags: Flags, workspace: string | undefined): string {
  const stamp = (path: string): string => {
    const file = statSync(path, { throwIfNoEntry: false });
    return `${path} ${file?.ino} ${file?.size} ${file?.ctimeMs}`;
  };
  return sourcesFor(flags, workspace)
    .flatMap(({ path, needsTrust }) => (needsTrust ? [path, approvalPath(path)] : [path]))
    .map(stamp)
    .join('\n');
}

/**
 * Calls `reload` when a definition or its approval changes, and returns the way to stop.
 * It polls, because the folders may not exist yet and editors replace files in many ways.
 */
export function watchDefinitions(flags: Flags, workspace: string | undefined, reload: () => void): () => void {
  let last = fingerprint(flags, workspace);
  const timer = setInterval(() => {
    try {
      const now = fingerprint(flags, workspace);
      if (now !== last) reload();
      last = now;
    } catch (error) {
      console.error(error);
    }
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}
