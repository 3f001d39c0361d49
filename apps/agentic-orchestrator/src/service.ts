import { attachResults, JobRegistry, jobTools } from '@troika-mcp/core/jobs';
import type { Host, Service } from '@troika-mcp/core/mcp';
import { lazyStore } from './journal/lazy-store.ts';
import { sharedJobs } from './queue/shared-jobs.ts';
import { reportTools } from './reports/tools.ts';
import { Room } from './room/room.ts';
import { APP, databaseUrl, statePath } from './settings/environment.ts';
import { AGENT_TOOLS } from './tools/agent-tools.ts';
import { asJob } from './tools/as-job.ts';

const INSTRUCTIONS =
  'agentic_run takes a GitHub issue to a reviewed draft pull request. The other agentic_ tools do one stage each of ' +
  "the same run, and reuse each other's work. Long work answers with a job id: use agentic_await for its result. " +
  'After a failure, call the same tool again to resume.';

/** A run resumes from its journal, so a server that is told to stop need not wait for it. */
const SHUTDOWN_GRACE_SECONDS = 0;

export function openService({ workspace, notify }: Host): Service {
  const { store, close } = lazyStore();
  const shared = databaseUrl() ? sharedJobs({ workspace, store }) : undefined;
  const jobs = new JobRegistry({
    app: APP,
    workspace: workspace ?? statePath(),
    toolPrefix: 'agentic_',
    notify,
    shared,
  });
  const room = Room.fromEnvironment((message) => notify('warning', message));
  return {
    tools: [
      ...AGENT_TOOLS.map((tool) => asJob(tool, jobs, { workspace, store, room })),
      ...reportTools({ workspace, store }),
      ...jobTools(jobs),
    ],
    instructions: INSTRUCTIONS,
    amend: (reply, call) => attachResults(jobs, reply, call),
    drain: () => jobs.drain(SHUTDOWN_GRACE_SECONDS),
    close: async () => void (await Promise.all([close(), room?.close()])),
  };
}
