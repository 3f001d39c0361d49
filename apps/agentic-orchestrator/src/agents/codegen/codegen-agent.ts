import { join } from 'node:path';
import { formatError, TroikaError } from '@troika-mcp/core/validation';
import type { Clone } from '../../clone/clone.ts';
import { checkOut, removeWorktree } from '../../clone/worktree.ts';
import { confine, installDependencies } from '../../confinement/index.ts';
import { stageAll } from '../../git/stage-all.ts';
import { mask } from '../../text/mask.ts';
import type { BaseAgent } from '../agent.ts';
import type { Assignment } from '../coordinator/decisions.ts';
import type { Attempt, TaskResult } from '../coordinator/dispatch.ts';
import { runCodingLoop } from './coding-loop.ts';
import { commandTools } from './command-tools.ts';
import { fileTools } from './file-tools.ts';
import { taskPrompt } from './prompt.ts';
import { Transcript } from './transcript.ts';

/** CodeGen's authority: worktrees of the private clone. It has no way to push. */
export interface Workshop {
  clone: Clone;
  baseCommit: string;
  /** Where worktrees and transcripts go. */
  folder: string;
  cacheFolder: string;
  /** Folders that commands must not see. */
  hidden: string[];
  system: string;
}

/** After these, going on with the same conversation would only end the same way. */
const DEAD_ENDS = ['MODEL_STOPPED', 'TASK_BUDGET', 'NO_CHANGE'];

export const taskName = ({ round }: Assignment, { task, number }: Attempt): string => `${round}-${task.id}-${number}`;

/** Does one task in a worktree of its own, and commits it. After a failure the worktree stays. */
export async function performTask(
  agent: BaseAgent,
  workshop: Workshop,
  assignment: Assignment,
  attempt: Attempt,
): Promise<TaskResult> {
  const { clone, baseCommit, cacheFolder, hidden, system } = workshop;
  const { limits, checks: { setup, build } = {} } = agent.config;
  const { task, onto } = attempt;
  const name = taskName(assignment, attempt);
  const folder = join(workshop.folder, 'tasks', name);

  const transcript = new Transcript(join(workshop.folder, 'transcripts', `${name}.jsonl`));
  const { position, abandonedFor } = transcript;
  const isKept = position !== undefined && (await clone.find(position.tree)) !== undefined;
  const { from, tree } = isKept ? position : { from: onto.head, tree: await clone.treeOf(onto.head) };
  if (!isKept || abandonedFor) transcript.start({ from, tree, prompt: taskPrompt(assignment, attempt, abandonedFor) });

  const worktree = await checkOut(clone, folder, from, tree);
  const confinement = await confine(worktree.workTree, { hidden, readable: [clone.gitDir, worktree.gitDir] });
  const timeUp = AbortSignal.timeout(Math.ceil(Math.max(0, limits.minutesPerTask * 60_000 - transcript.elapsedMs)));
  const signal = AbortSignal.any([agent.signal, timeUp]);
  const snapshot = (): Promise<string> => stageAll(worktree);
  const install = (): Promise<string> =>
    installDependencies(confinement, { worktree, base: baseCommit, setup, build, cacheFolder, signal });

  let result: TaskResult;
  try {
    await install().catch(async (error: unknown) => {
      // A manifest that the agent itself has broken is the agent's to mend.
      if (signal.aborted || tree === (await clone.treeOf(baseCommit))) throw error;
      agent.log('warning', formatError(error));
    });
    const installed = await snapshot();
    const summary = await runCodingLoop({
      model: agent.model,
      system,
      tools: [...fileTools(worktree), ...commandTools(confinement, install, signal)],
      transcript,
      maxSteps: limits.stepsPerTask,
      signal,
      snapshot,
      onCall: ({ name: tool, input }) => agent.log('info', `${task.id}: ${tool} ${subjectOf(input)}`.trimEnd()),
    });
    const final = await snapshot();
    const isUntouched = final === (await clone.treeOf(from)) || (!isKept && final === installed);
    // A task may find that another of its round has already done what it was to do.
    if (isUntouched && from === assignment.from) {
      throw new TroikaError('NO_CHANGE', `The model changed nothing. It said: ${mask(summary)}`);
    }
    result = { commit: await clone.commit(final, [from], task.id), summary: mask(summary) };
  } catch (caught) {
    agent.signal.throwIfAborted();
    const overtime = `The task was not finished in ${limits.minutesPerTask} min (limits.minutesPerTask).`;
    const error = timeUp.aborted ? new TroikaError('TASK_BUDGET', overtime) : caught;
    if (!(error instanceof TroikaError) || !DEAD_ENDS.includes(error.code)) throw error;
    transcript.add({ type: 'abandoned', reason: error.message, tree: await snapshot() });
    throw error;
  } finally {
    await confinement.close();
  }
  await removeWorktree(folder);
  return result;
}

function subjectOf(input: unknown): string {
  const { path, command, pattern } = input as Record<string, unknown>;
  return String(command ?? pattern ?? path ?? '');
}
