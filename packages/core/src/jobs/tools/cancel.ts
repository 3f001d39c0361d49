import * as z from 'zod';
import { defineTool, type Tool } from '../../mcp/tool.ts';
import { clip, TroikaError, ValidationError } from '../../validation/index.ts';
import { hasEnded } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { describeJobs } from '../replies/describe-jobs.ts';
import { RESULT_LIMIT } from '../replies/wording.ts';
import { canBeCancelledHere } from '../shared-jobs.ts';
import { namedJobs, selectionInput } from './selection.ts';

const REASON_LIMIT = 120;

export function cancelTool(jobs: JobRegistry): Tool {
  return defineTool({
    name: jobs.toolName('cancel'),
    description: 'End a job and every process that it started.',
    input: z.object({
      id: selectionInput.id.unwrap().describe('Job ids, comma-separated'),
      reason: z.string().optional().describe("Shown in the job's result"),
    }),
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
    async handler({ id, reason }, call) {
      const selected = await namedJobs(jobs, id);
      if (selected.length === 0) throw new ValidationError('"id" names no job.');
      const open = selected.filter((job) => !hasEnded(job.record));
      const foreign = open.find((job) => !jobs.isOwn(job) && !canBeCancelledHere(job))?.record;
      if (foreign) {
        const cause = `${foreign.id} belongs to another server process (pid ${foreign.owner.pid}).`;
        throw new TroikaError('JOB_NOT_OURS', cause, { next: 'Cancel it from the window that started it.' });
      }
      const verdict = reason ? `cancelled (${clip(reason, REASON_LIMIT).replace(/\s+/g, ' ')})` : 'cancelled';
      const running = jobs.active.filter((job) => selected.includes(job));
      for (const job of running) job.stop({ state: 'cancelled', verdict });
      const shared = open.filter(canBeCancelledHere);
      await Promise.all([...running.map((job) => job.whenEnded()), ...shared.map((job) => job.cancel(verdict))]);
      const preface = running.length + shared.length === 0 ? 'Nothing to cancel: it had already ended.\n' : '';
      return { text: preface + (await describeJobs(jobs, selected, call, RESULT_LIMIT - preface.length)) };
    },
  });
}
