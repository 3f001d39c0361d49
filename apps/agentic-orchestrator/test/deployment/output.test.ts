import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import { expect, onTestFinished, test, vi } from 'vitest';
import { outputOf } from '../../src/deployment/run-command.ts';

test('a secret that the excerpt of a long log begins within is not shown in part', async () => {
  const secret = 'the-first-half-and-the-second-half';
  vi.stubEnv('SHOP_LOGIN', secret);
  onTestFinished(() => void vi.unstubAllEnvs());
  const read = `${'the-second-half\n'.padEnd(1024 * 1024 - 9, 'building\n')}\nthe end\n`;
  const folder = tempFolder({ log: `the-first-half-and-${read}` });
  const { output } = await outputOf({ settings: { secrets: ['SHOP_LOGIN'] } }, { folder, log: join(folder, 'log') });
  expect(output).toContain('the end');
  expect(output).not.toContain('second-half');
});
