import { basename, relative } from 'node:path';
import type { Reply } from '@troika-mcp/core/mcp';
import { GUIDANCE_FILE, readDefinition } from '@troika-mcp/core/mtdf';
import { commandLine } from '@troika-mcp/core/process';
import { formatProblem } from '@troika-mcp/core/validation';
import { readSource } from '../definitions/folders.ts';
import { pathsNeedingTrust, revokeTrust, trust } from '../definitions/trust.ts';

/** Shows what was approved, with no control character that could hide a part of it. */
function summaryOf(path: string, bytes: Buffer): string[] {
  if (basename(path) === GUIDANCE_FILE) return [];
  const { leaves, problems } = readDefinition(path, bytes);
  const tools = leaves.map((leaf) => `${leaf.name}: ${leaf.sequence ? 'a sequence' : commandLine(leaf.words)}`);
  return [...tools, ...problems.map(formatProblem)].map((line) => `  ${line.replace(/\p{Cc}/gu, '?')}`);
}

/** Approves the workspace's definitions as they are now, or takes the approval back. */
export function trustWorkspace(workspace: string, revoke: boolean): Reply {
  const paths = pathsNeedingTrust(workspace);
  if (paths.length === 0) return { text: `${workspace} has no definitions in .ahma or .ahma/tools.`, isError: true };
  const lines = paths.flatMap((path) => {
    if (revoke) {
      revokeTrust(path);
      return `No longer trusted: ${relative(workspace, path)}`;
    }
    const bytes = readSource(path);
    if (!Buffer.isBuffer(bytes)) return formatProblem(bytes);
    trust(path, bytes);
    return [`Trusted ${relative(workspace, path)}`, ...summaryOf(path, bytes)];
  });
  return { text: [...lines, 'Restart running servers, unless they have --watch.'].join('\n') };
}
