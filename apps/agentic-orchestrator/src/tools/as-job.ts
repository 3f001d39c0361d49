import { type JobContext, type JobRegistry, type Outcome, runAsJob } from '@troika-mcp/core/jobs';
import { type Call, defineTool, type Tool } from '@troika-mcp/core/mcp';
import { reportingErrors } from '../logs/reporting-errors.ts';
import type { CallContext } from '../operations/operation.ts';
import { statePath } from '../settings/environment.ts';
import type { AgentTool } from './agent-tool.ts';
import { fitReply } from './fit-reply.ts';

export function asJob(
  tool: AgentTool,
  jobs: JobRegistry,
  shared: Pick<CallContext, 'workspace' | 'store' | 'room'>,
): Tool {
  const work = async (args: Record<string, unknown>, call: Call, job: JobContext): Promise<Outcome> => {
    const say = (line: string): void => {
      job.write(`${line}\n`);
      job.progress(line);
    };
    const { ok, verdict, data } = await reportingErrors(job.signal, { tool: tool.name }, () =>
      tool.perform(args, { ...shared, signal: job.signal, say, job }),
    );
    const report =
      call.via === 'cli' ? JSON.stringify(data) : await fitReply(data, statePath('results', `${job.id}.json`));
    return { ok, verdict, report };
  };
  return defineTool({
    ...tool,
    handler(args, call) {
      const numbers = [args.issue_number ?? [], args[tool.operand] ?? []].flat();
      const detail = [...new Set(numbers)].map((number) => `#${number}`).join(' ');
      const spec = { tool: tool.name, detail, cwd: jobs.options.workspace, timeoutSeconds: 0 };
      const isShared = tool.isQueued?.(args) === true;
      return runAsJob(jobs, { ...spec, isShared, work: (job) => work(args, call, job) }, call);
    },
  });
}
