import type { ModelRequest, Turn } from '@troika-mcp/testkit/model';

export type Role = 'issue' | 'coordinator' | 'codegen' | 'review' | 'pr';

/** What the scripted model answers to each agent. An agent that is left out gets a plain, agreeable answer. */
export type Parts = Partial<Record<Role, (request: ModelRequest) => Turn | Promise<Turn>>>;

export function roleOf({ tools, outputFields }: ModelRequest): Role {
  if (tools.length > 0) return 'codegen';
  if (outputFields.includes('priority')) return 'issue';
  if (outputFields.includes('tasks')) return 'coordinator';
  return outputFields.includes('approved') ? 'review' : 'pr';
}

export const taskOf = ({ prompt }: ModelRequest): string => /<task>\n([\w-]+)/.exec(prompt)?.[1] ?? '';

export const analysis = (fields: object = {}): Turn => ({
  json: {
    priority: 'P2',
    impact: 'Medium',
    done_when: ['A discount is taken off a price.'],
    questions: [],
    ai_executable: true,
    assignee_suggestion: 'CodeGenAgent',
    ...fields,
  },
});

/** A plan from each task's dependencies, by id. */
export const plan = (tasks: Record<string, string[]>): Turn => ({
  json: {
    tasks: Object.entries(tasks).map(([id, dependencies]) => {
      return { id, title: `Write ${id}`, instructions: `Write ${id}, with tests.`, dependencies, hours: 1.5 };
    }),
  },
});

export const opinion = (fields: object = {}): Turn => ({
  json: { findings: [], recommendations: [], approved: true, ...fields },
});

export const description = (fields: object = {}): Turn => ({
  json: {
    title: 'Add percentage discounts',
    summary: ['Prices can be discounted by a percentage.'],
    changes: [{ kind: 'Added', text: '`discounted`, which rounds to whole cents.' }],
    test_plan: ['Take 10 % off 999 cents.'],
    release_notes: ['Prices can be discounted.'],
    ...fields,
  },
});

export const call = (name: string, input: object = {}): Turn => ({ tools: [{ name, input }] });
export const finish = (summary = 'Wrote the code and its tests.'): Turn => call('finish', { summary });

export const write = (files: Record<string, string>): Turn => ({
  tools: Object.entries(files).map(([path, content]) => ({ name: 'write', input: { path, content } })),
});

/** A coding conversation: these turns, and then `finish`. */
export const turns =
  (...steps: Turn[]): ((request: ModelRequest) => Turn) =>
  (request) =>
    steps[request.turn] ?? finish();

const DEFAULTS: Required<Parts> = {
  issue: () => analysis(),
  coordinator: () => plan({ discount: [] }),
  codegen: (request) => turns(write({ [`${taskOf(request)}.txt`]: 'one\ntwo\n' }))(request),
  review: () => opinion(),
  pr: () => description(),
};

export function script(parts: Parts = {}): (request: ModelRequest) => Turn | Promise<Turn> {
  return (request) => (parts[roleOf(request)] ?? DEFAULTS[roleOf(request)])(request);
}
