import type { Task } from '../agents/coordinator/dag.ts';
import { inertLine } from '../text/inert-text.ts';

const LABEL_LIMIT = 80;

/** Mermaid reads `#NN;` as a character, and gives no meaning to one that is written so. */
const label = (text: string): string =>
  inertLine(text, LABEL_LIMIT).replace(/[^\p{L}\p{N}\p{M} .,/-]/gu, (character) => `#${character.codePointAt(0)};`);

/** The plan as a Mermaid graph. Nodes are numbered, since an id such as `end` is a keyword there. */
export function planGraph(tasks: readonly Task[], iconOf: (task: Task) => string): string {
  const node = (id: string): string => `t${tasks.findIndex((task) => task.id === id) + 1}`;
  const nodes = tasks.map((task) => `  ${node(task.id)}["${iconOf(task)} ${label(task.title)}"]`);
  const edges = tasks.flatMap(({ id, dependencies }) => dependencies.map((from) => `  ${node(from)} --> ${node(id)}`));
  return ['```mermaid', 'graph TD', ...nodes, ...edges, '```'].join('\n');
}
