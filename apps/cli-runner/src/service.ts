import { attachResults, JobRegistry, jobTools } from '@troika-mcp/core/jobs';
import type { Host, Service, Tool } from '@troika-mcp/core/mcp';
import { ValidationError } from '@troika-mcp/core/validation';
import type { Catalogue } from './definitions/catalogue.ts';
import { decideOffer } from './definitions/offer.ts';
import { watchDefinitions } from './definitions/watch.ts';
import { APP, type Flags } from './flags.ts';
import { instructionsFor, noticesOf } from './instructions.ts';
import { Executor } from './running/executor.ts';
import { openRunners } from './running/runners.ts';
import { callTool } from './tools/call-tool.ts';
import { findTool } from './tools/find-tool.ts';
import { leafTool } from './tools/leaf-tool.ts';
import { shortlist } from './tools/shortlist.ts';
import { Usage } from './tools/usage.ts';

/** All that a reload replaces. Jobs and shells carry on through it. */
interface Loaded {
  tools: Tool[];
  listed: Tool[];
  instructions: string;
  notices: string[];
}

export async function openService(host: Host<Flags>, catalogue: Catalogue): Promise<Service> {
  const { flags, via } = host;
  if (flags.dryRun && via === 'mcp') throw new ValidationError('--dry-run goes with "call".');
  // With no workspace, core refuses every call before this stand-in could matter.
  const workspace = host.workspace ?? process.cwd();
  const jobs = new JobRegistry({ app: APP, workspace, concurrency: flags.concurrency, notify: host.notify });
  const runners = await openRunners(flags, host.workspace, via === 'mcp');
  const executor = new Executor(workspace, runners, flags.debug === true);
  const usage = new Usage();
  const builtIn = jobTools(jobs, () => loaded.notices);

  const load = (): Loaded => {
    const offer = decideOffer(flags, host.workspace, catalogue);
    const context = { flags, jobs, executor, toolset: offer.toolset, onUse: (name: string) => usage.count(name) };
    const commands = [...offer.toolset.values()].map((leaf) => leafTool(leaf, context));
    const { listed, unlisted } = shortlist(offer, commands, usage.read(), flags.maxTools);
    const overflow = unlisted.length > 0 ? [findTool(commands, unlisted), callTool(commands)] : [];
    const notices = [...(runners.failure ? [runners.failure] : []), ...noticesOf(offer, workspace)];
    for (const notice of notices) console.error(notice);
    return {
      tools: [...commands, ...builtIn, ...overflow],
      listed: [...listed, ...builtIn, ...overflow],
      instructions: instructionsFor(offer, runners.failure),
      notices,
    };
  };
  let loaded = load();
  const reload = (): void => {
    loaded = load();
    host.toolsChanged();
  };
  const stopWatching = flags.watch ? watchDefinitions(flags, host.workspace, reload) : undefined;

  return {
    get tools() {
      return loaded.tools;
    },
    get listed() {
      return loaded.listed;
    },
    instructions: loaded.instructions,
    amend: (reply, call) => attachResults(jobs, reply, call),
    drain: () => jobs.drain(),
    close() {
      stopWatching?.();
      usage.save();
      runners.close();
    },
  };
}
