import { linkSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { expect, test, vi } from 'vitest';
import { replaceFile } from '../../../src/clients/files/replace-file.ts';

// A disk that fills up between the draft and the file.
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const writeFileSync = (path, ...rest) => {
    if (!path.endsWith('linked.json')) return fs.writeFileSync(path, ...rest);
    fs.truncateSync(path);
    throw new Error('ENOSPC');
  };
  return { ...fs, writeFileSync };
});

test('a rewrite in place that fails keeps the draft, and says where it is', () => {
  const folder = tempFolder({ 'config.json': 'old' });
  const path = join(folder, 'linked.json');
  linkSync(join(folder, 'config.json'), path);
  const next = expect.stringContaining(`${path}.troika-draft`);
  expect(() => replaceFile(path, Buffer.from('old'), 'old and new')).toThrow(expect.objectContaining({ next }));
  expect(readFileSync(`${path}.troika-draft`, 'utf8')).toBe('old and new');
});
