import { plural } from '@troika-mcp/core/jobs';
import { AGENTS } from '../agents/agent.ts';
import { criticalPath } from '../agents/coordinator/dag.ts';
import { plan } from '../pipeline/plan.ts';
import type { RunRequest } from '../run/choose-run.ts';
import { bullets, paragraphs } from '../text/inert-text.ts';
import type { CallContext, Result } from './operation.ts';
import { withRun } from './with-run.ts';

export function planIssue(request: RunRequest, context: CallContext): Promise<Result> {
  return withRun(context, request, {
    needsSandbox: false,
    async work(run) {
      const tasks = await plan(run);
      const path = criticalPath(tasks);
      const nodes = tasks.map(({ id, title, dependencies, hours }) => {
        return { id, task: title, agent: AGENTS.codegen.title, dependencies, estimated_time: hours };
      });
      const data = {
        dag: { nodes },
        agents_needed: [AGENTS.codegen.title, AGENTS.review.title, AGENTS.pr.title],
        estimated_time: Number(path.hours.toFixed(2)),
        critical_path: path.ids,
      };
      const after = (ids: string[]): string => (ids.length > 0 ? ` (after ${ids.join(', ')})` : '');
      const text = paragraphs(
        bullets(tasks.map(({ id, title, dependencies }) => `${id}: ${title}${after(dependencies)}`)),
        `Critical path: ${path.ids.join(' -> ')}. The model estimates ${data.estimated_time} h for a developer.`,
      );
      return [{ ok: true, verdict: plural(tasks.length, 'task'), data, text }, 'paused'];
    },
  });
}
