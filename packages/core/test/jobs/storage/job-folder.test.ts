import { statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { thisProcess } from '../../../src/jobs/owner.ts';
import { JobFolder, newJobId, RETENTION } from '../../../src/jobs/storage/job-folder.ts';

function save(folder, fields = {}) {
  const id = newJobId();
  folder.save({ version: 1, id, state: 'succeeded', owner: thisProcess(), ...fields });
  return id;
}

const newFolder = () => new JobFolder(join(tempFolder(), 'jobs'));

test('ids are unique and sort by age', () => {
  const ids = Array.from({ length: 2000 }, newJobId);
  expect(ids[0]).toMatch(/^job_[a-z0-9]+$/);
  expect([...new Set(ids)].sort()).toEqual(ids);
});

test('records are private, and an id is never a path', () => {
  const folder = newFolder();
  const id = save(folder);
  expect([folder.path, join(folder.path, `${id}.json`)].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);
  expect(folder.load(`../jobs/${id}`)).toBeUndefined();
});

test('a running job is interrupted only if its process is gone, even if its pid lives on', () => {
  const folder = newFolder();
  expect(folder.load(save(folder, { state: 'running' })).state).toBe('running');
  expect(folder.load(save(folder, { state: 'running', owner: { pid: process.pid, started: '1' } })).state).toBe(
    'interrupted',
  );
});

test('retention goes by count, sparing running and unread jobs', async () => {
  const folder = newFolder();
  const [running, unread, oldest] = [save(folder, { state: 'running' }), save(folder), save(folder)];
  for (let count = 0; count < RETENTION.jobs; count++) save(folder);
  await folder.prune((id) => id === unread);
  expect(folder.ids().slice(RETENTION.jobs)).toEqual([unread, running]);
  expect(folder.load(oldest)).toBeUndefined();
});

test('retention goes by age and by size', async () => {
  const folder = newFolder();
  const [beyondSize, large, old, fresh] = [save(folder), save(folder), save(folder), save(folder)];
  utimesSync(join(folder.path, `${old}.json`), 0, Date.now() / 1000 - (RETENTION.days + 1) * 86_400);
  for (const id of [beyondSize, large]) {
    writeFileSync(folder.logPath(id), '');
    truncateSync(folder.logPath(id), RETENTION.bytes * 0.6);
  }
  await folder.prune(() => false);
  expect(folder.ids()).toEqual([fresh, large]);
});
