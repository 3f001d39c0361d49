import { readFile, stat } from 'node:fs/promises';
import { clip, errnoOf, messageOf, resolveInWorkspace } from '@troika-mcp/core/validation';
import * as z from 'zod';
import type { Confinement } from '../../confinement/index.ts';
import { inMegabytes, REPORT_BYTES } from '../size-limits.ts';

/** Untrusted code wrote the report, and may have made it a link to a secret, or a pipe that never ends. */
export function reportPath({ folder, scratch }: Confinement, path: string): string {
  return resolveInWorkspace(path.startsWith(scratch) ? scratch : folder, folder, path, 'report');
}

export async function readReport(confinement: Confinement, path: string): Promise<string> {
  const real = reportPath(confinement, path);
  const stats = await stat(real);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > REPORT_BYTES) throw new Error(`it is larger than ${inMegabytes(REPORT_BYTES)}`);
  return new TextDecoder().decode(await readFile(real));
}

export function whyUnreadable(error: unknown): string {
  if (errnoOf(error) === 'ENOENT') return 'wrote no report';
  const [issue] = error instanceof z.ZodError ? error.issues : [];
  const reason = issue ? `not the expected format at "${issue.path.join('.')}"` : messageOf(error);
  return `wrote an unreadable report (${clip(reason, 200)})`;
}
