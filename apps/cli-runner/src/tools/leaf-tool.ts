import { type JobRegistry, type JobSpec, runAsJob } from '@troika-mcp/core/jobs';
import { defineTool, type Reply, type Tool } from '@troika-mcp/core/mcp';
import { type Arguments, argumentSchema, type Leaf, type Toolset, workingFolder } from '@troika-mcp/core/mtdf';
import { commandLine } from '@troika-mcp/core/process';
import { clip } from '@troika-mcp/core/validation';
import type { Flags } from '../flags.ts';
import { inputOf, timeoutFor } from '../running/arguments.ts';
import type { Executor } from '../running/executor.ts';
import { runSequence } from '../running/sequence/run-sequence.ts';
import { unroll } from '../running/sequence/unroll.ts';

const HINT_LIMIT = 1000;

export interface LeafToolContext {
  flags: Flags;
  jobs: JobRegistry;
  executor: Executor;
  toolset: Toolset;
  onUse(name: string): void;
}

type Work = Pick<JobSpec, 'detail' | 'cwd' | 'work'>;

function commandWork(leaf: Leaf, args: Arguments, { executor }: LeafToolContext): Work {
  const invocation = executor.plan(leaf, args);
  return {
    detail: commandLine(invocation.argv),
    cwd: invocation.cwd,
    // While it was queued, another job may have changed what its paths lead to.
    work: (job) => executor.run(leaf, job.wasQueued ? executor.plan(leaf, args) : invocation, job),
  };
}

function sequenceWork(leaf: Leaf, args: Arguments, { executor, toolset }: LeafToolContext): Work {
  const steps = unroll(leaf, args, toolset);
  const cwd = workingFolder(leaf, args, executor.workspace);
  return {
    detail: steps.map((step) => step.leaf.name).join(', '),
    cwd,
    async work(job) {
      await executor.checkAvailable(leaf, cwd, job.signal);
      return runSequence(steps, executor, job);
    },
  };
}

function dryRun(leaf: Leaf, args: Arguments, { executor, toolset }: LeafToolContext): Reply {
  const commands = leaf.sequence ? unroll(leaf, args, toolset) : [{ leaf, args }];
  return { text: commands.map((each) => commandLine(executor.plan(each.leaf, each.args).argv)).join('\n') };
}

/** The tool that runs one leaf of a definition. */
export function leafTool(leaf: Leaf, context: LeafToolContext): Tool {
  const { flags, jobs } = context;
  const options = {
    synchronous: leaf.synchronous ?? flags.synchronous,
    hint: leaf.hint && clip(leaf.hint, HINT_LIMIT),
  };
  return defineTool({
    name: leaf.name,
    description: leaf.description,
    annotations: { readOnlyHint: leaf.readOnly, destructiveHint: leaf.destructive },
    get jsonSchema() {
      return argumentSchema(leaf, timeoutFor(leaf, {}, flags.timeout));
    },
    get input() {
      return inputOf(leaf);
    },
    handler(args, call) {
      if (flags.dryRun) return dryRun(leaf, args, context);
      const work = leaf.sequence ? sequenceWork(leaf, args, context) : commandWork(leaf, args, context);
      const timeoutSeconds = timeoutFor(leaf, args, flags.timeout);
      // `--timeout 0` lifts the limit on every command, and so says nothing about this one.
      const isOpenEnded = (args.timeout_seconds ?? leaf.timeoutSeconds) === 0;
      context.onUse(leaf.name);
      return runAsJob(jobs, { tool: leaf.name, timeoutSeconds, isOpenEnded, ...work }, call, options);
    },
  });
}
