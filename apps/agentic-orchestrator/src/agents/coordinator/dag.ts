export interface Task {
  id: string;
  title: string;
  instructions: string;
  dependencies: string[];
  /** The model's estimate for a developer. */
  hours: number;
}

type Node = Pick<Task, 'id' | 'dependencies' | 'hours'>;

function cycleIn(tasks: readonly Node[]): string[] | undefined {
  const cleared = new Set<string>();
  const visit = (id: string, path: readonly string[]): string[] | undefined => {
    if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
    if (cleared.has(id)) return undefined;
    for (const dependency of tasks.find((task) => task.id === id)?.dependencies ?? []) {
      const cycle = visit(dependency, [...path, id]);
      if (cycle) return cycle;
    }
    cleared.add(id);
    return undefined;
  };
  return tasks.map(({ id }) => visit(id, [])).find(Boolean);
}

/** Why the tasks are not a DAG, if they are not. */
export function faultIn(tasks: readonly Node[]): string | undefined {
  const ids = tasks.map(({ id }) => id);
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  if (repeated !== undefined) return `Two tasks have the id "${repeated}".`;
  for (const { id, dependencies } of tasks) {
    const unknown = dependencies.find((dependency) => !ids.includes(dependency));
    if (unknown !== undefined) return `Task "${id}" depends on "${unknown}", which is no task's id.`;
  }
  const cycle = cycleIn(tasks);
  return cycle && `The dependencies form a cycle: ${cycle.join(' -> ')}.`;
}

export interface Path {
  ids: string[];
  hours: number;
}

/** The chain of tasks that takes longest, which is how long the whole DAG takes when all else runs beside it. */
export function criticalPath(tasks: readonly Node[]): Path {
  const known = new Map<string, Path>();
  const longestTo = (ends: readonly Node[]): Path =>
    ends.map(pathTo).reduce((best, path) => (path.hours > best.hours ? path : best), { ids: [], hours: 0 });
  const pathTo = (task: Node): Path => {
    let path = known.get(task.id);
    if (!path) {
      const before = longestTo(tasks.filter(({ id }) => task.dependencies.includes(id)));
      path = { ids: [...before.ids, task.id], hours: before.hours + task.hours };
      known.set(task.id, path);
    }
    return path;
  };
  return longestTo(tasks);
}
