import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ClaimConflictError, ValidationError } from '../../src/index.ts';
import { onBothDatabases, range, roomWith } from '../databases.ts';

const by = (agentName, ...resources) => ({ agentName, roomName: 'r', resources });
const held = async (api) => (await api.listClaims('r')).map(({ agentName, resource }) => `${agentName} ${resource}`);

onBothDatabases((newStore) => {
  test('an overlap is refused however the path is written, and names the holder', async () => {
    const store = await newStore();
    await roomWith(store, 'a', 'b');
    const api = store.api({ workspace: store.folder });
    await api.claim({ ...by('a', 'src/api/', 'café.md', 'Task 7'), note: 'refactoring' });
    const paths = [
      'src/api',
      './src//api/x.ts',
      'SRC\\Api',
      'src',
      'src/**',
      '.',
      'lib/../src/api',
      join(store.folder, 'src/api/y'),
    ];
    for (const resource of [...paths, 'cafe\u0301.md', ' task 7 ']) {
      const refusal = await api.claim(by('b', 'free', resource)).catch((error) => error);
      expect(refusal, resource).toBeInstanceOf(ClaimConflictError);
      expect(refusal).toMatchObject({
        holder: 'a',
        message: expect.stringMatching(/which a holds until .*refactoring/),
      });
    }
    await api.claim(by('b', 'src/api2', 'src/ap', 'src/api.ts', 'src/%'));
    expect(await held(api)).toEqual([
      'a café.md',
      'b src/%',
      'b src/ap',
      'b src/api.ts',
      'a src/api',
      'b src/api2',
      'a Task 7',
    ]);
    for (const resource of ['src/*.ts', ' '])
      await expect(api.claim(by('b', resource))).rejects.toThrow(ValidationError);
  });

  test('claims expire unless renewed, and belong to one room', async () => {
    const store = await newStore();
    const { api } = await roomWith(store, 'a', 'b');
    await api.claim({ ...by('a', 'x', 'y'), ttl: 100 });
    await api.claim({ ...by('a', 'y'), ttl: 1000 });
    await store.age(100_000);
    expect(await held(api)).toEqual(['a y']);
    await api.claim(by('b', 'x'));
    await api.createRoom('s');
    await api.enterRoom('b', 's');
    expect(await api.claim({ ...by('b', './y'), roomName: 's' })).toMatchObject({ success: true, resources: ['y'] });
  });

  test("releasing and leaving free only one's own", async () => {
    const { api } = await roomWith(await newStore(), 'a', 'b');
    await api.claim(by('a', 'src/x', 'src/y', 'docs', 'task'));
    await api.claim(by('b', 'src/z'));
    expect(await api.release(by('a', 'src', 'docs/a.md'))).toMatchObject({ releasedCount: 2, notHeld: ['docs/a.md'] });
    expect(await api.release({ agentName: 'a', roomName: 'r' })).toEqual({
      success: true,
      roomName: 'r',
      releasedCount: 2,
    });
    expect(await held(api)).toEqual(['b src/z']);
    await api.leaveRoom('b', 'r');
    expect(await held(api)).toEqual([]);
  });

  test('of eight that claim at once, one wins', async () => {
    const store = await newStore();
    const { api } = await roomWith(store, ...range(8).map((n) => `a${n}`));
    const outcomes = await Promise.allSettled(range(8).map((n) => store.api().claim(by(`a${n}`, 'x/'.repeat(n + 1)))));
    expect(outcomes.filter(({ reason }) => reason instanceof ClaimConflictError)).toHaveLength(7);
    expect(await held(api)).toHaveLength(1);
  });
});
