import type { Lease } from '../journal/lease.ts';
import type { Say } from '../progress/narration.ts';

/** Lines within this time share one write, since each write wakes every process. */
const GATHER_MS = 500;

/** Sends what a run says to its job's output. The run neither waits for that nor fails by it. */
export function jobLog(lease: Lease, job_id: string): { say: Say; flush(): Promise<void> } {
  const pending: { job_id: string; text: string; is_milestone: number }[] = [];
  let timer: NodeJS.Timeout | undefined;

  async function flush(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    const lines = pending.splice(0);
    if (lines.length === 0) return;
    await lease.write((db) => db.insertInto('job_lines').values(lines).execute(), { wake: true }).catch(() => {});
  }

  function say(line: string, isMilestone = false): void {
    pending.push({ job_id, text: line.replaceAll('\0', ''), is_milestone: Number(isMilestone) });
    timer ??= setTimeout(flush, GATHER_MS);
  }

  return { say, flush };
}
