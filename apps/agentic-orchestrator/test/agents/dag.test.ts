import fc from 'fast-check';
import { expect, test } from 'vitest';
import { criticalPath, faultIn } from '../../src/agents/coordinator/dag.ts';
import { dispatch } from '../../src/agents/coordinator/dispatch.ts';
import { listing } from '../../src/agents/coordinator/repository-outline.ts';

const task = (id: string, dependencies: string[] = [], hours = 1) => ({
  id,
  title: id,
  instructions: '',
  dependencies,
  hours,
});

test.each([
  [[task('a'), task('a')], 'Two tasks have the id "a".'],
  [[task('a', ['b'])], 'Task "a" depends on "b", which is no task\'s id.'],
  [[task('a', ['a'])], 'The dependencies form a cycle: a -> a.'],
  [[task('a', ['b']), task('b', ['c']), task('c', ['b'])], 'The dependencies form a cycle: b -> c -> b.'],
  [[task('d', ['b', 'c']), task('b', ['a']), task('c', ['a']), task('a')], undefined],
])('finds the fault of plan %#', (tasks, fault) => {
  expect(faultIn(tasks)).toBe(fault);
});

test('the critical path is the longest in hours, not in tasks', () => {
  const tasks = [task('a'), task('b', ['a']), task('slow', [], 5), task('end', ['b', 'slow'], 0.5)];
  expect(criticalPath(tasks)).toEqual({ ids: ['slow', 'end'], hours: 5.5 });
});

test('in any DAG and any order of finishing, each task starts after its dependencies and is merged once', async () => {
  const dags = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 10 });
  const property = fc.asyncProperty(
    dags,
    fc.integer({ min: 1, max: 4 }),
    fc.scheduler(),
    async (picks, limit, order) => {
      const tasks = picks
        .map((some, index) => task(`t${index}`, index ? some.map((pick) => `t${pick % index}`) : []))
        .reverse();
      let running = 0;
      const done = dispatch(
        tasks,
        { head: '', summaries: [] },
        {
          parallelTasks: limit,
          clone: { merge: async (ours, theirs) => ({ commit: `${ours} ${theirs}` }) },
          async work({ task: { id, dependencies }, onto }) {
            expect(onto.head.split(' ')).toEqual(expect.arrayContaining(dependencies));
            expect(++running).toBeLessThanOrEqual(limit);
            await order.schedule(Promise.resolve());
            running--;
            return { commit: id, summary: id };
          },
          onMerged: async () => {},
        },
      );
      const { head } = await order.waitFor(done);
      expect(head.trim().split(' ').sort()).toEqual(tasks.map(({ id }) => id).sort());
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a large repository is listed by folder', () => {
  const paths = Array.from({ length: 20_000 }, (_, index) => `packages/p${index % 4}/file${index}.ts`);
  expect(listing(['README.md', ...paths])).toContain('README.md\npackages/p0/ (5000 files)\npackages/p1/ (5000 files)');
});
