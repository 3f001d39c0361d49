import pLimit from 'p-limit';
import type { Clone } from '../../clone/clone.ts';
import type { Task } from './dag.ts';

export interface TaskResult {
  commit: string;
  summary: string;
}

/** How far a round has come. */
export interface Merged {
  head: string;
  /** The summary of each merged task, by id. */
  summaries: [id: string, summary: string][];
}

export interface Attempt {
  task: Task;
  /** 0, and one more after each conflict. */
  number: number;
  onto: Merged;
  /** What the attempt before did, and where it clashed. */
  clash?: { summary: string; conflicts: string[] } | undefined;
}

export interface Crew {
  parallelTasks: number;
  clone: Pick<Clone, 'merge'>;
  work(attempt: Attempt): Promise<TaskResult>;
  onMerged(merged: Merged, task: Task): Promise<void>;
}

/**
 * Starts each task once its dependencies are merged, and redoes one that conflicts on the merged tree.
 * After a failure no task starts, but those under way finish, so that their work is kept.
 */
export async function dispatch(tasks: readonly Task[], start: Merged, crew: Crew): Promise<Merged> {
  let merged = start;
  const failures: unknown[] = [];
  const inSlot = pLimit(crew.parallelTasks);
  const inTurn = pLimit(1);
  const started = new Map<string, Promise<void>>(start.summaries.map(([id]) => [id, Promise.resolve()]));

  const merge = async (task: Task, { commit, summary }: TaskResult): Promise<Attempt['clash']> => {
    const result = await crew.clone.merge(merged.head, commit);
    if ('conflicts' in result) return { summary, conflicts: result.conflicts };
    merged = { head: result.commit, summaries: [...merged.summaries, [task.id, summary]] };
    await crew.onMerged(merged, task);
    return undefined;
  };
  // Each conflict takes another task's merge in between, so this ends.
  const complete = async (task: Task, number = 0, clash?: Attempt['clash']): Promise<void> => {
    if (failures.length > 0) return;
    const result = await crew.work({ task, number, onto: merged, clash });
    const next = await inTurn(merge, task, result);
    if (next) await complete(task, number + 1, next);
  };
  const begin = (task: Task): Promise<void> => {
    const work =
      started.get(task.id) ??
      Promise.all(tasks.filter(({ id }) => task.dependencies.includes(id)).map(begin)).then(() =>
        inSlot(() => complete(task).catch((error: unknown) => void failures.push(error))),
      );
    started.set(task.id, work);
    return work;
  };

  await Promise.all(tasks.map(begin));
  if (failures.length > 0) throw failures[0];
  return merged;
}
