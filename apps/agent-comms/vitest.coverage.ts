import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import suite from '../../vitest.config.ts';

// Only what runs in the test's own process can be counted, so the tests of built servers and of the page in a
// browser are left out. So is PostgreSQL, which runs the same lines.
export default defineConfig({
  root: join(import.meta.dirname, '../..'),
  test: {
    ...suite.test,
    include: ['apps/agent-comms/test/**/*.test.ts'],
    exclude: ['**/{commands,processes,news,damage,page,scrolling,accessibility}.test.ts'],
    testNamePattern: /^(?!.*on PostgreSQL)/,
    coverage: {
      enabled: true,
      include: ['apps/agent-comms/src/**'],
      reporter: ['text'],
      thresholds: { lines: 90 },
    },
  },
});
