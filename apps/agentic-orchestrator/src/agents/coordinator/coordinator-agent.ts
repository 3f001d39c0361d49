import * as z from 'zod';
import type { CommitFiles } from '../../git/commit-files.ts';
import { ask } from '../../model/ask.ts';
import type { BaseAgent } from '../agent.ts';
import { faultIn, type Task } from './dag.ts';
import { outlineFor } from './repository-outline.ts';

const MAX_TASKS = 12;

const SYSTEM = `You plan the work on a GitHub issue for coding agents. Each task goes to one agent, which sees the issue \
and its own task, can read, edit and run the code, and starts once the tasks that it depends on are merged.
- A small issue is one task. Split only where the parts are large enough to gain from it.
- Every task changes files, and brings its own tests, types and docs. Review and the pull request are not tasks.
- Tasks with no dependency between them run at the same time, so they must not edit the same files.
- Name the files and the interfaces that tasks share. Write in the language of the issue.`;

const planSchema = z.object({
  tasks: z
    .array(
      z.object({
        id: z
          .string()
          .regex(/^[a-z0-9][a-z0-9_-]{0,39}$/)
          .describe('A short name in lower case, such as "parser".'),
        title: z.string().min(1).describe('One line.'),
        instructions: z.string().describe('What to build, where, and how to tell that it works.'),
        dependencies: z.array(z.string()).describe('The ids of the tasks that must be merged first.'),
        hours: z.number().positive().describe('How long a developer would take.'),
      }),
    )
    .min(1)
    .max(MAX_TASKS),
});

/** `request` is the issue, with what else the run was asked. */
export async function planTasks(agent: BaseAgent, request: string, files: CommitFiles): Promise<Task[]> {
  const { tasks } = await ask(agent.model, {
    system: SYSTEM,
    prompt: `${await outlineFor(files, request)}\n\n${request}`,
    schema: planSchema,
    objection: (plan) => faultIn(plan.tasks),
  });
  agent.recordMetric('tasks', tasks.length);
  return tasks;
}
