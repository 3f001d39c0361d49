import * as z from 'zod';
import type { JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';

const LIST_LIMIT = 20_000;
const TOO_LONG = `is longer than ${LIST_LIMIT} characters`;

export const selectionInput = {
  id: z.string().refine(isShortEnough, TOO_LONG).optional().describe('Job ids, comma-separated'),
  tools: z.string().refine(isShortEnough, TOO_LONG).optional().describe('Tool names or prefixes, comma-separated'),
};

function isShortEnough(list: string): boolean {
  return list.length <= LIST_LIMIT;
}

export function splitList(list = ''): string[] {
  return [...new Set(list.split(/[\s,]+/))].filter(Boolean);
}

export function toolFilter(tools: string | undefined): (job: JobView) => boolean {
  const prefixes = splitList(tools);
  return ({ record }) => prefixes.length === 0 || prefixes.some((prefix) => record.tool.startsWith(prefix));
}

export function namedJobs(jobs: JobRegistry, ids: string | undefined): Promise<JobView[]> {
  return Promise.all(splitList(ids).map((id) => jobs.get(id)));
}

/** The named jobs, and with `tools` (or with no ids at all) this process's running and unseen ones. */
export async function selectJobs(
  jobs: JobRegistry,
  { id, tools }: { id?: string; tools?: string },
): Promise<JobView[]> {
  const named = await namedJobs(jobs, id);
  if (named.length > 0 && splitList(tools).length === 0) return named;
  const open = [...jobs.unseen.values(), ...jobs.active].filter(toolFilter(tools));
  return [...new Set([...named, ...open])];
}
