import type { JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { lockHints } from './locks.ts';
import { printedHints, programOf } from './printed.ts';
import { resourceHints } from './resources.ts';

const EXAMINED_JOBS = 8;

/** Programs that keep shared state in their folder, so that two of them there hold each other up. */
const EXCLUSIVE_PROGRAMS = new Set(['cargo', 'git', 'npm', 'pnpm', 'yarn', 'gradle', 'gradlew', 'mvn', 'make', 'go']);

function competitionHint(jobs: JobRegistry, { record }: JobView): string | undefined {
  if (record.state === 'queued') {
    return `${record.id} is queued, because only ${jobs.concurrency} jobs run at once. Cancel one to make room.`;
  }
  const program = programOf(record);
  const rival = jobs.active
    .map((job) => job.record)
    .find((other) => other.id < record.id && other.cwd === record.cwd && programOf(other) === program);
  if (!rival || !EXCLUSIVE_PROGRAMS.has(program)) return undefined;
  return `${record.id} may be competing with ${rival.id} (${rival.tool}), which runs ${program} in the same folder.`;
}

/** Why jobs may be stuck. Each hint rests on something observed; with no evidence there is none. */
export async function hintsFor(jobs: JobRegistry, stuck: JobView[]): Promise<string[]> {
  const { workspace } = jobs.options;
  const examined = stuck.filter((job) => !job.isShared).slice(0, EXAMINED_JOBS);
  if (examined.length === 0) return [];
  const hints: (string | false | undefined)[] = await resourceHints(workspace);
  for (const job of examined) hints.push(...printedHints(job.record, await job.digest()), competitionHint(jobs, job));
  for (const folder of new Set([workspace, ...examined.map((job) => job.record.cwd)])) {
    hints.push(...lockHints(folder, workspace));
  }
  return hints.filter((hint) => typeof hint === 'string');
}
